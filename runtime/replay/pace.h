#pragma once

#include <cmath>
#include <cstdint>

#include "runtime/os/clock.h"

namespace braid {

// Maps the event times of a paced run to due times.
struct Pace {
  double speed;  // seconds of event time per wall-clock second
  int64_t first_time;
  int64_t start_ns;

  int64_t due_ns(int64_t time) const {
    constexpr double max_delay_ns = 4e18;
    return start_ns +
           std::llround(std::fmin(static_cast<double>(time - first_time) * ns_per_second / speed, max_delay_ns));
  }
};

}  // namespace braid
