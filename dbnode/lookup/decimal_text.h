#pragma once

#include <charconv>
#include <cmath>
#include <format>
#include <string_view>

// Numbers in fixed notation, such as -12.50, of any precision.
namespace braid {

// Removes trailing zeros from the fraction, and the point if no digit follows it.
inline std::string_view trim_fraction(std::string_view number) {
  if (!number.contains('.')) return number;
  number = number.substr(0, number.find_last_not_of('0') + 1);
  return number.substr(0, number.size() - number.ends_with('.'));
}

// Whether `number` is beyond 2^53, where doubles skip integers, and no double equals it.
inline bool is_rounded_by_double(std::string_view number) {
  double nearest = 0;
  std::from_chars(number.begin(), number.end(), nearest);
  return std::abs(nearest) >= 0x1p53 && std::format("{:.0f}", nearest) != trim_fraction(number);
}

}  // namespace braid
