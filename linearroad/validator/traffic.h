#pragma once

#include <cstdint>
#include <span>

namespace braid::lr::validator {

// The visits to one segment in one minute.
struct Traffic {
  int64_t cars = 0;
  // The sum of the visits' speeds. Each is a mean of one to six reports, and so an integer number of sixtieths.
  int64_t speed_sixtieths = 0;
};

// The exact mean speed of those `minutes` (at most five) that have visits, rounded toward zero; -1 if none has.
int compute_lav(std::span<const Traffic> minutes);

constexpr int64_t compute_congestion_toll(int64_t speed, int64_t cars) {
  return speed < 40 && cars > 50 ? 2 * (cars - 50) * (cars - 50) : 0;
}

}  // namespace braid::lr::validator
