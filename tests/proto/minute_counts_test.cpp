#include "proto/batch/minute_counts.h"

#include <gmock/gmock.h>

#include <random>

#include "proto/batch/minute_buckets.h"
#include "proto/declarations.h"
#include "proto/wire/response_times.h"

namespace braid::test {
namespace {

using MinuteCounts = std::map<int64_t, uint64_t>;

TEST(MinuteCounts, ChartEqualsThatOfExactCountsForAnyRange) {
  const Schema schema = make_schema({"row", {{"t", {}}}, "t"});
  for (const uint64_t range : {uint64_t{3600}, uint64_t{1} << 20, uint64_t{1} << 28, UINT64_MAX}) {
    std::mt19937_64 random(range);
    MinuteCounts counts;
    MinuteCounts exact_counts;
    for (const int row_count : {10, 30'000, 100, 5000, 5000}) {
      Multiarray rows(schema);
      for (int row = 0; row < row_count; ++row) {
        rows.push_back(static_cast<int64_t>(random() % range - range / 2));
        ++exact_counts[get_minute(rows, row)];
      }
      count_rows_by_minute(rows, counts);
      ASSERT_LE(counts.size(), 10 * max_chart_buckets);
    }
    merge_buckets(counts, get_chart_bucket_width(counts));
    merge_buckets(exact_counts, get_chart_bucket_width(exact_counts));
    EXPECT_LE(counts.size(), max_chart_buckets);
    EXPECT_EQ(counts, exact_counts) << range;
  }
}

TEST(ResponseTimes, BoundsMinutesAndMissesNoDeadlineIfNoneIsSet) {
  ResponseTimes times(0);
  for (int64_t minute = 0; minute < 40'000; ++minute) times.add(minute, 9000, 1);
  ResponseSummary total;
  for (const auto& [minute, summary] : times.by_minute()) total += summary;
  EXPECT_LE(times.by_minute().size(), 10 * max_chart_buckets);
  EXPECT_EQ(total.rows, 40'000);
  EXPECT_EQ(total.late, 0);
}

}  // namespace
}  // namespace braid::test
