#pragma once

#include <sys/eventfd.h>

#include "runtime/os/file_descriptor.h"

namespace braid {

// Lets any thread wake a `poll` that watches its descriptor.
class EventFd {
 public:
  void notify() const { eventfd_write(descriptor_.get(), 1); }
  void clear() const {
    eventfd_t event_count = 0;
    eventfd_read(descriptor_.get(), &event_count);
  }
  int descriptor() const { return descriptor_.get(); }

 private:
  FileDescriptor descriptor_{eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), "create an eventfd"};
};

}  // namespace braid
