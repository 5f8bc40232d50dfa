#include "linearroad/datagen/interruption.h"

#include <atomic>
#include <csignal>

#include "proto/error.h"

namespace braid::lr {
namespace {

std::atomic<bool> signal_received = false;

void set_signal_handler(int signal, void (*handler)(int), int flags) {
  struct sigaction action{};
  action.sa_handler = handler;
  action.sa_flags = flags;
  sigaction(signal, &action, nullptr);
}

}  // namespace

void install_signal_handlers() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    // An ignored signal, as under nohup, stays ignored.
    if (std::signal(signal, SIG_IGN) == SIG_IGN) continue;
    set_signal_handler(signal, [](int) { signal_received = true; }, SA_RESETHAND);
  }
  // Children would inherit SIG_IGN.
  set_signal_handler(SIGPIPE, [](int) {}, 0);
}

bool is_interrupted() { return signal_received; }

void throw_if_interrupted() {
  if (is_interrupted()) throw Error("interrupted");
}

}  // namespace braid::lr
