#include "proto/event_time.h"

#include <algorithm>
#include <format>

#include "proto/detail/find_first_index.h"

namespace braid {

int64_t time_of(const Multiarray& rows, size_t row) {
  const std::optional<size_t> column = rows.schema().time_column;
  return column ? rows.at(*column, row) : 0;
}

size_t first_after(const Multiarray& rows, size_t first, int64_t time) {
  const std::optional<size_t> column = rows.schema().time_column;
  if (!column) return rows.size();
  return rows.visit(*column, [=](auto times) -> size_t {
    return std::upper_bound(times.begin() + first, times.end(), time) - times.begin();
  });
}

std::optional<BadRow> find_time_going_back(const Multiarray& rows, int64_t previous_time) {
  const std::optional<size_t> column = rows.schema().time_column;
  if (!column || rows.empty()) return std::nullopt;
  const size_t row =
      time_of(rows, 0) < previous_time
          ? 0
          : rows.visit(
                *column,
                [](auto times) {
                  return find_first_index(1, times.size(), [times](size_t i) { return times[i] < times[i - 1]; });
                });
  if (row == rows.size()) return std::nullopt;
  const auto field = std::ranges::find_if(rows.form_of(row), [&](const Field& candidate) {
    return candidate.kind == Field::Kind::stored && candidate.column == *column;
  });
  return BadRow{row, std::format("{} goes back from {} to {}; rows must be in time order", field->name,
                                 row == 0 ? previous_time : time_of(rows, row - 1), time_of(rows, row))};
}

}  // namespace braid
