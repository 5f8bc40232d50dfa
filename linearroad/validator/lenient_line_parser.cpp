#include "linearroad/validator/lenient_line_parser.h"

#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <span>
#include <string>

#include "runtime/formats/csv/dialect.h"

namespace braid::lr::validator {
namespace {

absl::string_view trim_trailing(absl::string_view text, absl::string_view characters) {
  return text.substr(0, text.find_last_not_of(characters) + 1);
}

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

std::optional<Number> to_number(absl::string_view field) {
  constexpr absl::string_view padding = " \t\"'";
  field = trim_trailing(field.substr(std::min(field.find_first_not_of(padding), field.size())), padding);
  // A double would lose the last digits of a large balance.
  if (int64_t integer_part = 0; absl::SimpleAtoi(absl::StripSuffix(field, ".0"), &integer_part))
    return Number{integer_part};
  if (absl::EqualsIgnoreCase(field, "null")) return Number{.fraction = not_a_number};
  std::string text(field);
  std::ranges::replace(text, ',', '.');
  double value = 0;
  if (!absl::SimpleAtod(text, &value) || !(std::abs(value) < 0x1p63)) return std::nullopt;
  return Number{static_cast<int64_t>(value), value - std::trunc(value)};
}

}  // namespace

LenientLineParser::LenientLineParser(std::string_view line, bool keep_text_fields) {
  const absl::string_view text = trim_trailing({line.data(), line.size()}, " \t\r,;|)]");
  const std::vector<absl::string_view> fields =
      absl::StrSplit(text, csv::find_most_frequent_separator({text.data(), text.size()}));
  numbers.reserve(fields.size());
  // Parse backwards, up to the last field that is not a number. The prefix is that field and those before it.
  std::span<const absl::string_view> prefix = fields;
  for (; !prefix.empty(); prefix = prefix.first(prefix.size() - 1)) {
    const std::optional<Number> number = to_number(prefix.back());
    if (!number) break;
    numbers.push_back(*number);
  }
  std::ranges::reverse(numbers);

  const std::optional<Number> first_field = prefix.size() > 1 ? to_number(prefix.front()) : std::nullopt;
  if (!prefix.empty()) {
    const absl::string_view field = prefix.back();
    if (const std::optional<Number> suffix = to_number(field.substr(trim_trailing(field, "0123456789\"").size()))) {
      numbers.insert(numbers.begin(), *suffix);
      first_may_be_prefix = true;
    }
  }

  if (keep_text_fields && numbers.size() < fields.size()) {
    constexpr Number text_field{.fraction = not_a_number, .is_text = true};
    all_fields.assign(prefix.size(), text_field);
    all_fields.front() = first_field.value_or(text_field);
    for (size_t i = 1; i + 1 < prefix.size(); ++i) all_fields[i] = to_number(prefix[i]).value_or(text_field);
    all_fields.insert(all_fields.end(), numbers.begin() + (first_may_be_prefix ? 1 : 0), numbers.end());
  }

  const bool begins_with_number = fields.size() > 1 && (prefix.empty() || first_field);
  looks_like_answer = begins_with_number || numbers.size() >= 4;
  has_invalid_column = begins_with_number && fields.front().size() == 1 && numbers.size() < fields.size();
}

}  // namespace braid::lr::validator
