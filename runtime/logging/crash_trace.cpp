#include "runtime/logging/crash_trace.h"

#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <format>
#include <stacktrace>

namespace braid {
namespace {

constexpr int max_frame_count = 64;

volatile std::sig_atomic_t fatal_signal = 0;

// Allocates nothing, and takes no lock.
template <class... Args>
void print_line(std::format_string<Args...> format, Args&&... args) {
  std::array<char, 1024> line;
  char* end = std::format_to_n(line.data(), line.size() - 1, format, std::forward<Args>(args)...).out;
  *end++ = '\n';
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, line.data(), end - line.data());
}

void print_frame(int frame_number, const std::stacktrace_entry& frame) {
  const std::string function = frame.description();
  const std::string_view name = function.empty() ? std::string_view("??") : function;
  if (const std::string file = frame.source_file(); !file.empty()) {
    print_line("  #{} {:.300} at {}:{}", frame_number, name, file, frame.source_line());
  } else {
    print_line("  #{} {:.300} at {:#x}", frame_number, name, frame.native_handle());
  }
}

void raise_fatal_signal(int /*signal*/) {
  std::signal(fatal_signal, SIG_DFL);
  std::raise(fatal_signal);
}

void on_crash(int signal) {
  fatal_signal = signal;
  // std::stacktrace allocates, which deadlocks if the crash was in the allocator.
  std::signal(SIGALRM, raise_fatal_signal);
  alarm(1);
  print_line("crashed with signal {} ({}):", signal, sigdescr_np(signal));
  constexpr int handler_frame_count = 2;  // this function and the signal trampoline
  int frame_number = 0;
  for (const auto& frame : std::stacktrace::current(handler_frame_count, max_frame_count)) {
    if (frame) print_frame(frame_number++, frame);
  }
  raise_fatal_signal(signal);
}

}  // namespace

void trace_crashes() {
  // The crash may be an overflow of the main stack.
  static std::array<char, 1 << 20> signal_stack;
  const stack_t stack{.ss_sp = signal_stack.data(), .ss_size = signal_stack.size()};
  sigaltstack(&stack, nullptr);
  struct sigaction action{};
  action.sa_handler = on_crash;
  action.sa_flags = SA_ONSTACK | SA_RESETHAND | SA_NODEFER;
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT}) sigaction(signal, &action, nullptr);
}

}  // namespace braid
