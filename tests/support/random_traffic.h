#pragma once

#include <cstdint>

#include "proto/multiarray.h"

namespace braid::test {

// Rows of lr.events and lr.toll_history concentrated on a few segments, so that tolls, accidents and charges are
// common, and as irregular as the rules allow: off-schedule and repeated reports, gaps, extreme values and sparse ids.
struct RandomTraffic {
  explicit RandomTraffic(uint64_t seed);

  Multiarray events;
  Multiarray history;
};

}  // namespace braid::test
