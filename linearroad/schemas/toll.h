#pragma once

#include <cstdint>

namespace braid::lr {

// The number of cars above a segment's capacity; 0 unless the segment is both slow and over capacity.
constexpr int64_t compute_congestion(int lav, int64_t cars) { return lav < 40 && cars > 50 ? cars - 50 : 0; }

constexpr int64_t congestion_to_toll(int64_t congestion) { return 2 * congestion * congestion; }

constexpr int64_t compute_toll(int lav, int64_t cars) { return congestion_to_toll(compute_congestion(lav, cars)); }

}  // namespace braid::lr
