#include "proto/wire/response_times.h"

#include <algorithm>
#include <bit>
#include <format>

#include "proto/batch/minute_buckets.h"

namespace braid {

ResponseSummary& ResponseSummary::operator+=(const ResponseSummary& other) {
  return *this = {rows + other.rows, late + other.late, std::max(p50_ms, other.p50_ms), std::max(p99_ms, other.p99_ms),
                  std::max(max_ms, other.max_ms)};
}

ResponseTimes::Histogram& ResponseTimes::Histogram::operator+=(const Histogram& other) {
  exact += other.exact;
  for (const auto& [bound_ms, row_count] : other.rows_by_bound_ms) rows_by_bound_ms[bound_ms] += row_count;
  return *this;
}

void ResponseTimes::Histogram::add(int64_t response_ms, uint64_t row_count, bool late) {
  constexpr int exact_bits = 8;
  const int dropped_bits = std::bit_width(static_cast<uint64_t>(response_ms) >> exact_bits);
  rows_by_bound_ms[response_ms | ((int64_t{1} << dropped_bits) - 1)] += row_count;
  exact.rows += row_count;
  exact.late += late ? row_count : 0;
  exact.max_ms = std::max(exact.max_ms, response_ms);
}

ResponseSummary ResponseTimes::Histogram::summarize() const {
  const auto get_percentile = [this](uint64_t percent) -> int64_t {
    uint64_t cumulative_count = 0;
    for (const auto& [bound_ms, row_count] : rows_by_bound_ms) {
      cumulative_count += row_count;
      if (cumulative_count * 100 >= exact.rows * percent) return std::min(bound_ms, exact.max_ms);
    }
    return 0;
  };
  ResponseSummary result = exact;
  result.p50_ms = get_percentile(50);
  result.p99_ms = get_percentile(99);
  return result;
}

void ResponseTimes::add(int64_t minute, int64_t response_ms, uint64_t row_count) {
  const bool late = deadline_ms_ > 0 && response_ms > deadline_ms_;
  total_.add(response_ms, row_count, late);
  minutes_[minute].add(response_ms, row_count, late);
  limit_bucket_count(minutes_);
}

ResponseByMinute ResponseTimes::by_minute() const {
  ResponseByMinute result;
  for (const auto& [minute, histogram] : minutes_) result[minute] = histogram.summarize();
  return result;
}

std::string format_minutes_csv(const std::map<std::string, ResponseByMinute>& outputs) {
  std::string text = "output,minute,rows,late,p50_ms,p99_ms,max_ms\n";
  for (const auto& [name, minutes] : outputs) {
    for (const auto& [minute, times] : minutes) {
      text += std::format("{},{},{},{},{},{},{}\n", name, minute, times.rows, times.late, times.p50_ms, times.p99_ms,
                          times.max_ms);
    }
  }
  return text;
}

}  // namespace braid
