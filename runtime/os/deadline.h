#pragma once

#include <algorithm>

#include "runtime/os/clock.h"

namespace braid {

class Deadline {
 public:
  explicit Deadline(int64_t timeout_ms) : deadline_ns_(get_steady_time_ns() + timeout_ms * ns_per_ms) {}

  // Rounded up, for `poll`.
  int get_remaining_ms() const {
    return std::max<int64_t>((deadline_ns_ - get_steady_time_ns() + ns_per_ms - 1) / ns_per_ms, 0);
  }
  bool passed() const { return get_remaining_ms() == 0; }

 private:
  int64_t deadline_ns_;
};

}  // namespace braid
