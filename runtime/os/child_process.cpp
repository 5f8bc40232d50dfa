#include "runtime/os/child_process.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <format>
#include <memory>

#include "proto/error.h"

namespace braid {
namespace {

std::vector<char*> make_argv(const std::vector<std::string>& command) {
  std::vector<char*> arguments(command.size() + 1);
  for (size_t i = 0; i < command.size(); ++i) arguments[i] = const_cast<char*>(command[i].c_str());
  return arguments;
}

// Runs between fork and exec, so it may make system calls only. Returns if the command cannot be run.
void exec_child(char* const* arguments, const ChildProcess::Options& options, pid_t parent) {
  prctl(PR_SET_PDEATHSIG, options.orphan_signal);
  if (getppid() != parent) return;
  if (options.own_group) setpgid(0, 0);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);

  std::array streams{options.input, options.output, options.error};
  if (!options.log.empty()) {
    streams[2] = open(options.log.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (streams[2] < 0) return;
    if (streams[1] < 0) streams[1] = streams[2];
  }
  for (int stream = 0; stream < 3; ++stream) {
    if (streams[stream] >= 0) dup2(streams[stream], stream);
  }
  execvp(arguments[0], arguments);
}

}  // namespace

std::string ExitStatus::describe() const {
  return signal != 0 ? std::format("was killed by signal {}", signal) : std::format("exited with status {}", code);
}

ChildProcess::ChildProcess(const std::vector<std::string>& command, const Options& options) {
  const std::vector<char*> arguments = make_argv(command);

  // The child writes errno to this pipe if it fails; a successful exec closes it.
  std::array<int, 2> failure{};
  if (pipe2(failure.data(), O_CLOEXEC) != 0) throw Error("cannot run {}: {}", command[0], errno_text());
  const pid_t parent = getpid();
  pid_ = fork();
  if (pid_ == 0) {
    exec_child(arguments.data(), options, parent);
    _exit(write(failure[1], &errno, sizeof errno) < 0 ? 126 : 127);
  }
  int cause = pid_ < 0 ? errno : 0;
  close(failure[1]);
  while (read(failure[0], &cause, sizeof cause) < 0 && errno == EINTR) continue;
  close(failure[0]);
  if (cause != 0) {
    if (pid_ > 0) waitpid(pid_, nullptr, 0);
    throw Error("cannot run {}: {}", command[0], std::generic_category().message(cause));
  }
  pidfd_ = static_cast<int>(syscall(SYS_pidfd_open, pid_, 0));
  if (pidfd_ < 0) {
    const bool is_unavailable = errno == ENOSYS || errno == EPERM;
    const std::string reason = errno_text();
    signal(SIGKILL);
    wait();
    throw Error("cannot monitor {}: pidfd_open failed: {}{}", command[0], reason,
                is_unavailable ? "; use Linux 5.3 or later, and allow pidfd_open in any seccomp profile" : "");
  }
}

ChildProcess::~ChildProcess() {
  signal(SIGKILL);
  wait();
  close(pidfd_);
}

void ChildProcess::signal(int number) const {
  if (!status_) kill(pid_, number);
}

std::optional<ExitStatus> ChildProcess::wait_for(int timeout_ms) {
  pollfd exit{.fd = pidfd_, .events = POLLIN};
  if (status_ || poll(&exit, 1, timeout_ms) == 1) return wait();
  return std::nullopt;
}

ExitStatus ChildProcess::wait() {
  if (!status_) {
    int raw = 0;
    while (waitpid(pid_, &raw, 0) < 0 && errno == EINTR) continue;
    status_ = WIFSIGNALED(raw) ? ExitStatus{.signal = WTERMSIG(raw)} : ExitStatus{.code = WEXITSTATUS(raw)};
  }
  return *status_;
}

void replace_process(const std::vector<std::string>& command) {
  execvp(command[0].c_str(), make_argv(command).data());
  throw Error("cannot run {}: {}", command[0], errno_text());
}

CommandOutput run_and_capture_output(const std::vector<std::string>& command) {
  const std::unique_ptr<FILE, int (*)(FILE*)> file(fdopen(memfd_create("output", MFD_CLOEXEC), "r"), fclose);
  if (!file) throw Error("cannot run {}: {}", command[0], errno_text());
  CommandOutput output{ChildProcess(command, {.output = fileno(file.get()), .own_group = false}).wait()};
  output.text.resize(lseek(fileno(file.get()), 0, SEEK_END));
  output.text.resize(std::max<ssize_t>(pread(fileno(file.get()), output.text.data(), output.text.size(), 0), 0));
  return output;
}

}  // namespace braid
