#pragma once

#include <cstdint>
#include <map>

// Bounds the size of a map by minute of event time. Keys are rounded down to a bucket width, and each width is a
// multiple of the previous one: 1, 5, 15, 60, 180, 360 and 720 minutes, and then powers of two days.
namespace braid {

constexpr size_t max_chart_buckets = 1500;

constexpr int64_t round_down(int64_t value, int64_t width) { return (value / width - (value % width < 0)) * width; }

constexpr int64_t get_next_bucket_width(int64_t width) {
  return width == 1 ? 5 : width == 15 ? 60 : width == 5 || width == 60 ? 3 * width : 2 * width;
}

// Whether the keys of `by_minute` are in at most `max_chart_buckets` buckets of `width` minutes.
template <class Value>
bool fits_chart(const std::map<int64_t, Value>& by_minute, int64_t width) {
  size_t bucket_count = 0;
  int64_t bucket_end = INT64_MIN;
  for (const auto& [minute, value] : by_minute) {
    if (minute < bucket_end) continue;
    if (++bucket_count > max_chart_buckets) return false;
    bucket_end = round_down(minute, width) + width;
  }
  return true;
}

// Returns the largest width at which `by_minute` does not fit a chart, or 1. Rounding its keys to that width does not
// change the chart, so the width need not be stored.
template <class Value>
int64_t get_storage_bucket_width(const std::map<int64_t, Value>& by_minute) {
  int64_t width = 1;
  while (!fits_chart(by_minute, get_next_bucket_width(width))) width = get_next_bucket_width(width);
  return width;
}

// Returns the smallest width at which `by_minute` fits a chart.
template <class Value>
int64_t get_chart_bucket_width(const std::map<int64_t, Value>& by_minute) {
  return fits_chart(by_minute, 1) ? 1 : get_next_bucket_width(get_storage_bucket_width(by_minute));
}

// Rounds the keys down to `width`, and adds the values of equal keys with `+=`.
template <class Value>
void merge_buckets(std::map<int64_t, Value>& by_minute, int64_t width) {
  std::map<int64_t, Value> merged;
  for (const auto& [minute, value] : by_minute)
    merged.try_emplace(merged.end(), round_down(minute, width))->second += value;
  by_minute = std::move(merged);
}

// Call after inserting into `by_minute`.
template <class Value>
void limit_bucket_count(std::map<int64_t, Value>& by_minute) {
  // A merge leaves at most five times `max_chart_buckets`.
  if (by_minute.size() > 10 * max_chart_buckets) merge_buckets(by_minute, get_storage_bucket_width(by_minute));
}

}  // namespace braid
