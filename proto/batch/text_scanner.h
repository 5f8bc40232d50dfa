#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>

namespace braid {

// Consumes a value's text from left to right.
class TextScanner {
 public:
  explicit TextScanner(std::string_view text) : next_(text.begin()), end_(text.end()) {}

  bool at_end() const { return next_ == end_; }
  bool at_digit() const { return !at_end() && static_cast<uint8_t>(*next_ - '0') < 10; }
  bool skip(char expected) { return !at_end() && *next_ == expected && ++next_; }

  // `word` is in lower case, and the match ignores case.
  bool skip_word(std::string_view word) {
    const std::string_view next = std::string_view(next_, end_).substr(0, word.size());
    if (!std::ranges::equal(next, word, {}, [](char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; }))
      return false;
    next_ += word.size();
    return true;
  }

  // Returns whether any skipped digit was not 0.
  bool skip_digits() {
    bool is_nonzero = false;
    while (at_digit()) is_nonzero |= *next_++ != '0';
    return is_nonzero;
  }

  size_t skip_letters() {
    const char* const start = next_;
    while (!at_end() && static_cast<uint8_t>((*next_ | 0x20) - 'a') < 26) ++next_;
    return next_ - start;
  }

  bool read_one_or_two_digits(unsigned& number) {
    if (!at_digit()) return false;
    number = *next_++ - '0';
    if (at_digit()) number = 10 * number + (*next_++ - '0');
    return true;
  }

  // Reads exactly `count` digits.
  template <int count>
  bool read_digits(unsigned& number) {
    if (end_ - next_ < count) return false;
    bool all = true;
    number = 0;
    for (int i = 0; i < count; ++i) {
      const unsigned digit = *next_++ - '0';
      all &= digit < 10;
      number = 10 * number + digit;
    }
    return all;
  }

  // Appends the next digits to `number`. Returns false on overflow.
  bool read_integer_part(uint64_t& number) {
    while (at_digit()) {
      if (!append(number, *next_++ - '0')) return false;
    }
    return true;
  }

  // Appends `scale` decimals, padded with zeros, and skips further zeros. `has_point` is false if there are none.
  bool read_decimals(bool has_point, unsigned scale, uint64_t& number) {
    for (unsigned i = 0; i < scale; ++i) {
      if (!append(number, has_point && at_digit() ? *next_++ - '0' : 0)) return false;
    }
    while (has_point && skip('0')) continue;
    return true;
  }

  // Reads an unsigned number such as 1e+05 or 1.25E3, in units of `scale` decimals. Rejects 12e3, which may be a code
  // or a typo.
  bool read_scientific(unsigned scale, uint64_t& number) {
    // A spreadsheet rounds a number of twelve digits to such as 1.23457E+11.
    constexpr int64_t min_rounded_exponent = 11;
    uint64_t exponent_magnitude = 0;
    if (!at_digit() || !read_integer_part(number)) return false;
    const bool has_point = skip('.');
    const char* const first_decimal = next_;
    if (!read_integer_part(number)) return false;
    const int64_t decimal_count = next_ - first_decimal;
    if (!skip('e') && !skip('E')) return false;
    const bool negative = skip('-');
    if (!(negative || skip('+') || has_point) || !at_digit() || !read_integer_part(exponent_magnitude) ||
        exponent_magnitude > 99)
      return false;
    const int64_t exponent = static_cast<int64_t>(exponent_magnitude) * (negative ? -1 : 1);
    if (exponent >= min_rounded_exponent && exponent > decimal_count) return false;
    int64_t shift = exponent + scale - decimal_count;
    for (; shift < 0 && number % 10 == 0; ++shift) number /= 10;
    while (shift > 0 && append(number, 0)) --shift;
    return shift == 0 && at_end();
  }

 private:
  static bool append(uint64_t& number, unsigned digit) {
    return !__builtin_mul_overflow(number, 10, &number) && !__builtin_add_overflow(number, digit, &number);
  }

  const char* next_;
  const char* end_;
};

}  // namespace braid
