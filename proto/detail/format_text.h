#pragma once

#include <charconv>
#include <cmath>
#include <format>
#include <iterator>
#include <string>
#include <string_view>
#include <utility>

namespace braid {

// Formats each element of `values`, with `separator` between elements.
template <class Range>
std::string join_text(Range&& values, std::string_view separator) {
  std::string text;
  std::string_view prefix;
  for (const auto& value : values) {
    std::format_to(std::back_inserter(text), "{}{}", std::exchange(prefix, separator), value);
  }
  return text;
}

constexpr size_t max_double_chars = 24;

// Writes the shortest digits that parse back to `value`, and returns the end of the output. Unlike std::format, which
// prints 100000 as 1e+05, it uses an exponent only outside [1e-4, 1e16).
inline char* write_double(double value, char* out) {
  const double magnitude = std::abs(value);
  const bool is_fixed = magnitude == 0 || (magnitude >= 1e-4 && magnitude < 1e16);
  const auto notation = is_fixed ? std::chars_format::fixed : std::chars_format::scientific;
  return std::to_chars(out, out + max_double_chars, value, notation).ptr;
}

inline std::string format_double(double value) {
  std::string text(max_double_chars, '\0');
  text.resize(write_double(value, text.data()) - text.data());
  return text;
}

}  // namespace braid
