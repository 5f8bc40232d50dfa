#include "coordinator/config/name_suggestion.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <format>
#include <numeric>

#include "proto/detail/format_text.h"

namespace braid {
namespace {

size_t get_edit_distance(std::string_view from, std::string_view to) {
  std::vector<size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    size_t diagonal = row[0]++;
    for (size_t i = 1; i < row.size(); ++i) {
      const size_t replaced = diagonal + (absl::ascii_tolower(letter) == absl::ascii_tolower(to[i - 1]) ? 0 : 1);
      diagonal = row[i];
      row[i] = std::min({replaced, row[i] + 1, row[i - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string describe_unknown_name(std::string_view kind, std::string_view name, const std::vector<std::string>& known) {
  const std::string message = std::format("unknown {} \"{}\"", kind, name);
  if (known.empty()) return message + "; there are none";
  const auto distance = [name](const std::string& other) { return get_edit_distance(name, other); };
  const std::string& nearest = *std::ranges::min_element(known, {}, distance);
  if (distance(nearest) <= (name.size() + 2) / 3 || std::ranges::is_permutation(name, nearest)) {
    return std::format("{}; did you mean \"{}\"?", message, nearest);
  }
  return std::format("{}; the choices are {}", message, join_text(known, ", "));
}

}  // namespace braid
