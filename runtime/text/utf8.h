#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// Text in UTF-8, whatever the user's locale.
namespace braid {

bool validate_utf8(std::string_view text);

inline bool is_utf8(std::string_view text) {
  // Most fields are short and ASCII, and a call into the library would cost more than this loop.
  uint8_t all_bits = 0;
  for (const char c : text) all_bits |= c;
  return all_bits < 0x80 || validate_utf8(text);
}

enum class Case : uint8_t { lower, upper };
// Returns `text` unchanged if it is not valid UTF-8.
std::string convert_case(Case target_case, std::string_view text);

}  // namespace braid
