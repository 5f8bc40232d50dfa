#pragma once

#include <optional>

#include "proto/multiarray.h"

namespace braid {

constexpr int64_t seconds_per_minute = 60;

// Returns the event time of `row`, or 0 if the schema has no time column.
int64_t time_of(const Multiarray& rows, size_t row);

// Returns the index of the first row at or after `first` that is later than `time`, or the row count. `rows` must be in
// time order.
size_t first_after(const Multiarray& rows, size_t first, int64_t time);

// Returns the first row whose time is less than the previous row's. Row 0 is compared with `previous_time`.
std::optional<BadRow> find_time_going_back(const Multiarray& rows, int64_t previous_time);

// Calls `visitor(minute, first, count)` for each minute of rows that are in time order.
template <class Visitor>
void for_each_minute(const Multiarray& rows, Visitor visitor) {
  for (size_t first = 0; first < rows.size();) {
    const int64_t minute = time_of(rows, first) / seconds_per_minute;
    const size_t end = first_after(rows, first + 1, (minute + 1) * seconds_per_minute - 1);
    visitor(minute, first, end - first);
    first = end;
  }
}

}  // namespace braid
