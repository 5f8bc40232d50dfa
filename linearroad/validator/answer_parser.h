#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "linearroad/validator/layout.h"

namespace braid::lr::validator {

// A line of an engine's output.
struct ActualAnswer {
  Slots slots{};
  // The fractional parts of the two values; NaN for `null`.
  std::array<float, 2> fractions{};
  int64_t response_ms = 0;
  uint64_t line = 0;
  std::string_view text;
  Query query{};

  int64_t get_minute() const { return slots[time_slot] / 60; }
};

struct AnswerFormat {
  Layout layout;
  EmitFormat emit = EmitFormat::seconds;
  ByQuery<bool> judged{};
};

// Some lines of one file.
struct AnswerBatch {
  std::string_view file;
  std::vector<ActualAnswer> answers;
  ByQuery<uint64_t> unjudged{};  // answers of the types that are not judged, which are only counted
  uint64_t other_lines = 0;      // headers and log messages
};

// How many bytes after its text `parse_answers` may read.
constexpr size_t parser_padding = 16;

// Fills `batch`, whose `file` must be set, from newline-terminated lines. Throws, naming the line and the likely
// option, if a line looks like an answer but does not match `format`.
void parse_answers(std::string_view text, uint64_t first_line, const AnswerFormat& format, AnswerBatch& batch);

}  // namespace braid::lr::validator
