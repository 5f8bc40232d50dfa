#include "runtime/formats/csv/dialect.h"

#include <absl/strings/ascii.h>

#include <algorithm>

namespace braid::csv {
namespace {

size_t count_required_cells(const Schema& schema, const Dialect& dialect) {
  std::vector<bool> is_optional(dialect.cell_count);
  for (const bool optional : {true, false}) {  // a cell that two columns share is required if either is
    for (size_t i = 0; schema.declared && i < dialect.cell_indexes.size(); ++i) {
      if (schema.columns[i].value.optional != optional) continue;
      for (const size_t cell : dialect.cell_indexes[i]) is_optional[cell] = optional;
    }
  }
  size_t count = dialect.cell_count;
  while (count > 1 && is_optional[count - 1]) --count;
  return count;
}

}  // namespace

Dialect Dialect::make_positional(const Schema& schema, char separator) {
  Dialect dialect{.separator = separator, .cell_count = schema.forms.front().size()};
  for (size_t i = 0; i < dialect.cell_count; ++i) dialect.cell_indexes.push_back({i});
  dialect.min_cell_count = count_required_cells(schema, dialect);
  return dialect;
}

Dialect Dialect::make_from_header(const Schema& schema, char separator, std::span<const Cell> cells,
                                  CellIndexes indexes) {
  Dialect dialect{.separator = separator,
                  .cell_indexes = std::move(indexes),
                  .cell_count = cells.size(),
                  .header_cell_count = cells.size(),
                  .is_header_quoted = cells.front().quoted};
  size_t used_count = 1;
  for (const std::vector<size_t>& used : dialect.cell_indexes)
    used_count = std::max(used_count, std::ranges::max(used) + 1);
  while (dialect.cell_count > used_count && cells[dialect.cell_count - 1].text.empty()) --dialect.cell_count;
  dialect.min_cell_count = count_required_cells(schema, dialect);
  return dialect;
}

char find_most_frequent_separator(std::string_view line) {
  return std::ranges::max(std::string_view(",;\t|"), {}, [line](char separator) {
    bool quoted = false;
    return std::ranges::count_if(line, [&](char c) { return !(quoted ^= c == '"') && c == separator; });
  });
}

std::optional<std::string_view> find_integer_digits(std::string_view field) {
  if (field.starts_with('-') || field.starts_with('+')) field.remove_prefix(1);
  const size_t count = std::ranges::find_if_not(field, absl::ascii_isdigit) - field.begin();
  const std::string_view rest = field.substr(count);
  // Not .000, which may be a thousand.
  if (count == 0 || !(rest.empty() || rest == ".0" || rest == ".00")) return std::nullopt;
  return field.substr(0, count);
}

}  // namespace braid::csv
