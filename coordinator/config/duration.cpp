#include "coordinator/config/duration.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>

#include <algorithm>
#include <optional>
#include <utility>

namespace braid {
namespace {

constexpr int64_t max_month_count = 120;

struct DurationUnit {
  std::string_view base_unit;  // as absl::ParseDuration spells it
  int multiplier;
  std::vector<std::string_view> spellings;
};

// Parses one term, such as "1.5" and "hours".
std::optional<absl::Duration> parse_duration_term(const std::string& number, const std::string& unit_name) {
  static const std::vector<DurationUnit> units{
      {"ns", 1, {"ns", "nanosecond", "nanoseconds"}},
      {"us", 1, {"us", "usec", "usecs", "microsecond", "microseconds"}},
      {"ms", 1, {"ms", "msec", "msecs", "millis", "millisecond", "milliseconds"}},
      {"s", 1, {"s", "sec", "secs", "second", "seconds"}},
      {"m", 1, {"m", "min", "mins", "minute", "minutes"}},
      {"h", 1, {"h", "hr", "hrs", "hour", "hours"}},
      {"h", 24, {"d", "day", "days"}},
      {"h", 7 * 24, {"w", "week", "weeks"}}};
  for (const DurationUnit& unit : units) {
    if (!std::ranges::contains(unit.spellings, absl::AsciiStrToLower(unit_name))) continue;
    absl::Duration value;
    if (absl::ParseDuration(number + std::string(unit.base_unit), &value)) return value * unit.multiplier;
  }
  return std::nullopt;
}

// Removes the leading characters that satisfy `predicate` from `text`, and the blanks after them. Returns the
// former.
std::string take_duration_token(std::string_view& text, bool (*predicate)(unsigned char)) {
  const std::string token(text.begin(), std::ranges::find_if_not(text, predicate));
  text.remove_prefix(std::min(text.find_first_not_of(" \t", token.size()), text.size()));
  return token;
}

struct DurationTerm {
  std::string number;
  std::string unit_name;
};

DurationTerm take_duration_term(std::string_view& text) {
  return {take_duration_token(text, [](unsigned char c) { return absl::ascii_isdigit(c) || c == '.'; }),
          take_duration_token(text, absl::ascii_isalpha)};
}

// Returns the number of `setting` if it has one term, whose unit is among `unit_names`.
std::optional<std::string> find_number_with_unit(const ConfigNode& setting,
                                                 std::initializer_list<std::string_view> unit_names) {
  const std::string text = absl::AsciiStrToLower(absl::StripAsciiWhitespace(setting.get_text()));
  std::string_view rest = text;
  const auto [number, unit_name] = take_duration_term(rest);
  return rest.empty() && std::ranges::contains(unit_names, unit_name) ? std::optional(number) : std::nullopt;
}

}  // namespace

std::optional<int64_t> parse_month_count(const ConfigNode& setting) {
  const std::optional<std::string> years = find_number_with_unit(setting, {"y", "yr", "yrs", "year", "years"});
  const std::optional<std::string> number = years ? years : find_number_with_unit(setting, {"mo", "month", "months"});
  if (!number) return std::nullopt;
  const int64_t months_per_unit = years ? 12 : 1;
  int count = 0;
  if (!absl::SimpleAtoi(*number, &count) || count * months_per_unit > max_month_count) {
    setting.throw_invalid_value("a whole number of months or years, such as 3mo or 1y, of up to ten years");
  }
  return count * months_per_unit;
}

bool is_in_weeks(const ConfigNode& setting) {
  return find_number_with_unit(setting, {"w", "week", "weeks"}).has_value();
}

absl::Duration parse_duration(const ConfigNode& setting) {
  const std::string stripped(absl::StripAsciiWhitespace(setting.get_text()));
  if (stripped == "0") return absl::ZeroDuration();
  std::string_view rest = stripped;
  absl::Duration total;
  do {
    const auto [number, unit_name] = take_duration_term(rest);
    if (unit_name == "M" && total == absl::ZeroDuration() && rest.empty()) {
      setting.throw_invalid_value(
          "in a unit other than M, which may mean months; write min for minutes, or mo for the months of a window");
    }
    const std::optional<absl::Duration> term = parse_duration_term(number, unit_name);
    if (!term || total + *term > max_duration) {
      setting.throw_invalid_value("a time with its unit, such as 250ms, 5s, 1m, 1h30m or 7d, of up to ten years");
    }
    total += *term;
  } while (!rest.empty());
  return total;
}

}  // namespace braid
