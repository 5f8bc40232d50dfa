#include "proto/batch/minute_counts.h"

#include <algorithm>
#include <bit>
#include <utility>
#include <vector>

#include "proto/batch/minute_buckets.h"
#include "proto/batch/values.h"
#include "proto/event_time.h"

namespace braid {
namespace {

constexpr size_t max_cached_buckets = 8192;
// A smaller batch does not repay the pass over the counts that finds their bucket width.
constexpr size_t min_rows_for_wide_buckets = 4096;

int64_t floor_divide(int64_t dividend, int64_t divisor) { return dividend / divisor - (dividend % divisor < 0); }

// Counts in a direct-mapped cache, so that a row in any order rarely costs a look-up in `counts`.
void count_unordered_times(std::span<const int64_t> times, int64_t units_per_minute,
                           std::map<int64_t, uint64_t>& counts) {
  struct CacheEntry {
    int64_t bucket = 0;
    uint64_t row_count = 0;
  };
  const int64_t width = times.size() < min_rows_for_wide_buckets ? 1 : get_storage_bucket_width(counts);
  const auto bucket_units = static_cast<uint64_t>(width * units_per_minute);
  std::vector<CacheEntry> cache(std::min(std::bit_ceil(times.size()), max_cached_buckets));
  const auto flush_entry = [&](CacheEntry& entry) {
    if (entry.row_count == 0) return;
    counts[entry.bucket * width] += std::exchange(entry.row_count, 0);
    limit_bucket_count(counts);
  };
  for (size_t first = 0, end = 0; first < times.size(); first = end) {
    const int64_t bucket = floor_divide(times[first], static_cast<int64_t>(bucket_units));
    const uint64_t start = static_cast<uint64_t>(bucket) * bucket_units;
    for (end = first + 1; end < times.size() && static_cast<uint64_t>(times[end]) - start < bucket_units;) ++end;
    CacheEntry& entry = cache[static_cast<size_t>(bucket) & (cache.size() - 1)];
    if (entry.bucket != bucket) flush_entry(entry);
    entry = {bucket, entry.row_count + end - first};
  }
  std::ranges::for_each(cache, flush_entry);
}

}  // namespace

int64_t get_minute(const Multiarray& rows, size_t row) {
  const std::optional<size_t> column = rows.schema().event_time_column();
  return column ? floor_divide(rows.at(*column, row), get_time_units_per_minute(rows.schema())) : 0;
}

int64_t get_time_units_per_minute(const Schema& schema) {
  return seconds_per_minute * get_time_units_per_second(schema);
}

void count_rows_by_minute(const Multiarray& rows, std::map<int64_t, uint64_t>& counts) {
  if (const std::optional<size_t> column = rows.schema().loose_time_column) {
    std::vector<int64_t> scratch_buffer;
    count_unordered_times(widen_to_int64(rows, *column, scratch_buffer), get_time_units_per_minute(rows.schema()),
                          counts);
  } else {
    for_each_minute(rows, [&](int64_t minute, size_t /*first*/, size_t count) { counts[minute] += count; });
  }
}

}  // namespace braid
