#include "linearroad/validator/traffic.h"

#include <array>
#include <compare>
#include <cstddef>

namespace braid::lr::validator {
namespace {

// An unsigned number wide enough for the product of five counts of cars and a speed.
class BigUnsigned {
 public:
  explicit BigUnsigned(uint64_t value) { digits_.back() = value; }

  // Returns *this * `factor` + `addend`.
  BigUnsigned multiply_add(uint64_t factor, const BigUnsigned& addend = BigUnsigned(0)) const {
    BigUnsigned result(0);
    __uint128_t carry = 0;
    for (size_t i = digits_.size(); i-- > 0; carry >>= 64) {
      carry += __uint128_t{digits_[i]} * factor + addend.digits_[i];
      result.digits_[i] = static_cast<uint64_t>(carry);
    }
    return result;
  }
  std::strong_ordering operator<=>(const BigUnsigned&) const = default;

 private:
  std::array<uint64_t, 6> digits_{};  // most significant first
};

}  // namespace

int compute_lav(std::span<const Traffic> minutes) {
  // Added to every speed, so that no sum is negative.
  constexpr int speed_bias = 128;
  BigUnsigned numerator(0);
  BigUnsigned denominator(1);
  uint64_t visited_minutes = 0;
  for (const auto& [cars, speed_sixtieths] : minutes) {
    if (cars == 0) continue;
    numerator = numerator.multiply_add(cars, denominator.multiply_add(speed_sixtieths + cars * 60 * speed_bias));
    denominator = denominator.multiply_add(cars);
    ++visited_minutes;
  }
  if (visited_minutes == 0) return -1;
  denominator = denominator.multiply_add(60 * visited_minutes);

  int quotient = 0;
  for (int bit = 128; bit > 0; bit /= 2) {
    if (denominator.multiply_add(quotient + bit) <= numerator) quotient += bit;
  }
  const int rounded_down = quotient - speed_bias;
  const bool is_exact = denominator.multiply_add(quotient) == numerator;
  return rounded_down < 0 && !is_exact ? rounded_down + 1 : rounded_down;
}

}  // namespace braid::lr::validator
