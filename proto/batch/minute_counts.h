#pragma once

#include <map>

#include "proto/multiarray.h"

namespace braid {

// Returns the minute of the event time of `row`, counted from 0 or from 1970; 0 if the schema has no event time.
int64_t get_minute(const Multiarray& rows, size_t row);
int64_t get_time_units_per_minute(const Schema& schema);

// Adds the number of `rows` in each minute of event time to `counts`. For unordered event time, the size of `counts` is
// bounded; see minute_buckets.h.
void count_rows_by_minute(const Multiarray& rows, std::map<int64_t, uint64_t>& counts);

}  // namespace braid
