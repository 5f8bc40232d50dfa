#pragma once

#include <sys/signalfd.h>

#include <csignal>
#include <initializer_list>

#include "runtime/os/file_descriptor.h"

namespace braid {

inline sigset_t block_signals(std::initializer_list<int> numbers) {
  sigset_t set;
  sigemptyset(&set);
  for (const int number : numbers) sigaddset(&set, number);
  sigprocmask(SIG_BLOCK, &set, nullptr);
  return set;
}

// Blocks the signals `numbers`, and queues them on a descriptor that `poll` can watch.
class Signals {
 public:
  explicit Signals(std::initializer_list<int> numbers)
      : set_(block_signals(numbers)), descriptor_(signalfd(-1, &set_, SFD_NONBLOCK | SFD_CLOEXEC), "watch signals") {}

  int descriptor() const { return descriptor_.get(); }

  // Consumes one pending signal, and returns whether there was one. Does not block.
  bool take() const {
    signalfd_siginfo signal{};
    return read(descriptor(), &signal, sizeof signal) > 0;
  }

 private:
  sigset_t set_;
  FileDescriptor descriptor_;
};

}  // namespace braid
