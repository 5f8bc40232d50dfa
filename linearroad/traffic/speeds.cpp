#include "linearroad/traffic/speeds.h"

#include <algorithm>

namespace braid::lr {
namespace {

// Returns the floor of `sign` times the sum of the minutes' scaled mean speeds.
//
// A common denominator would need 160 bits. Each fraction is instead expanded to 192 fractional bits and rounded up.
// The error is below the minimum distance from such a sum to the next integer, so the integer part is exact.
int64_t compute_floor_of_sum(std::span<const Visits> minutes, int sign) {
  int64_t integer_part = 0;
  std::array<__uint128_t, 3> limbs{};
  for (const Visits& minute : minutes) {
    const int64_t cars = minute.cars;
    if (cars == 0) continue;
    const int64_t numerator = sign * minute.scaled_speed_sum;
    const int64_t quotient = numerator / cars - (numerator % cars < 0 ? 1 : 0);
    integer_part += quotient;
    uint64_t remainder = numerator - quotient * cars;
    for (__uint128_t& limb : limbs) {
      const auto digit = static_cast<uint64_t>((__uint128_t{remainder} << 64) / static_cast<uint64_t>(cars));
      limb += digit;
      remainder = 0 - digit * cars;
    }
    ++limbs.back();
  }
  __uint128_t carry = 0;
  std::for_each(limbs.rbegin(), limbs.rend(), [&](__uint128_t limb) { carry = (limb + carry) >> 64; });
  return integer_part + static_cast<int64_t>(carry);
}

}  // namespace

int compute_lav(std::span<const Visits> minutes) {
  const int64_t divisor =
      speed_scale * std::ranges::count_if(minutes, [](const Visits& visits) { return visits.cars > 0; });
  if (divisor == 0) return -1;
  const int64_t sum = compute_floor_of_sum(minutes, 1);
  return static_cast<int>(sum >= 0 ? sum / divisor : -(compute_floor_of_sum(minutes, -1) / divisor));
}

}  // namespace braid::lr
