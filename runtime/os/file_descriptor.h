#pragma once

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <string_view>
#include <utility>

#include "proto/error.h"

namespace braid {

// Owns a file descriptor.
class FileDescriptor {
 public:
  // `opened` is the result of the call that opens the descriptor. Throws "cannot PURPOSE" if it is negative.
  FileDescriptor(int opened, std::string_view purpose) : descriptor_(opened) {
    if (opened < 0) throw Error("cannot {}: {}", purpose, errno_text());
  }
  FileDescriptor(FileDescriptor&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}
  FileDescriptor& operator=(FileDescriptor&& other) noexcept {
    std::swap(descriptor_, other.descriptor_);
    return *this;
  }
  ~FileDescriptor() {
    if (descriptor_ >= 0) close(descriptor_);
  }

  int get() const { return descriptor_; }

 private:
  int descriptor_;
};

// Each peer of a node takes several descriptors, and the usual soft limit is 1,024.
inline void raise_descriptor_limit() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = std::max<rlim_t>(limit.rlim_cur, std::min<rlim_t>(limit.rlim_max, 65'536));
  setrlimit(RLIMIT_NOFILE, &limit);
}

}  // namespace braid
