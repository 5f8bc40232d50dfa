#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace braid::lr::validator {

struct Number {
  int64_t integer_part = 0;
  double fraction = 0;  // NaN for null, and for text
  bool is_text = false;
};

// Parses the numbers at the end of a line, in any common notation, and skips a logger's prefix.
struct LenientLineParser {
  // Set `keep_text_fields` if the layout ignores a column, since only such a column may hold text.
  LenientLineParser(std::string_view line, bool keep_text_fields);

  std::vector<Number> numbers;
  // Every field, if some are text and `keep_text_fields` is set.
  std::vector<Number> all_fields;
  // The first number is attached to other text, as in `INFO Tolls: 0` and in `12:00:01`.
  bool first_may_be_prefix = false;
  // The line is too similar to an answer to be skipped as a header or a log message.
  bool looks_like_answer = false;
  // The line begins with a type, so a non-numeric field is an invalid column and not a prefix.
  bool has_invalid_column = false;
};

}  // namespace braid::lr::validator
