#pragma once

#include <cstdint>
#include <map>

#include "proto/batch/minute_buckets.h"
#include "proto/digest.h"
#include "proto/wire/node_metrics.h"
#include "proto/wire/response_times.h"

namespace braid {

// The accounting of one output: its row count, its response times, and a digest of the rows that were not stored.
struct OutputStatistics {
  // The `response_ms` of fast-forwarded rows, which are counted but have no response time.
  static constexpr int64_t untimed = INT64_MIN;

  explicit OutputStatistics(int64_t deadline_ms) : response_times(deadline_ms) {}

  // Counts `count` rows of `minute`, whether or not they are stored.
  void add_rows(int64_t minute, int64_t response_ms, uint64_t count) {
    row_count += count;
    if (response_ms != untimed) response_times.add(minute, response_ms, count);
  }

  // Records the digest of rows that were passed to `add_rows` but not stored.
  void add_unstored(int64_t minute, const Digest& digest) {
    unstored[minute] += digest;
    limit_bucket_count(unstored);
  }

  OutputMetrics get_metrics() const {
    return {row_count, response_times.total(), response_times.by_minute(), unstored};
  }

  uint64_t row_count = 0;
  ResponseTimes response_times;
  std::map<int64_t, Digest> unstored;  // by minute
};

}  // namespace braid
