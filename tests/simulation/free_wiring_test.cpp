#include <gtest/gtest.h>

#include "tests/simulation/declared_run.h"
#include "tests/simulation/random_topology.h"

namespace braid::test {
namespace {

class RandomTopology : public testing::TestWithParam<int> {};

TEST_P(RandomTopology, OutputIsIndependentOfNodeCountBatchSizeAndSchedule) {
  size_t output_row_count = 0;
  for (uint64_t query_seed = GetParam() * 25, end = query_seed + 25; query_seed < end; ++query_seed) {
    const std::string rows = make_random_rows(query_seed);
    const DeclaredRun baseline(make_random_topology(query_seed, 0), rows, 0, get_order_sensitive_catalog());
    output_row_count += baseline.get_sorted_lines("out.csv").size();
    for (const uint64_t layout_seed : {2 * query_seed + 1, 2 * query_seed + 2}) {
      const std::string topology = make_random_topology(query_seed, layout_seed);
      SCOPED_TRACE(testing::Message() << "query seed " << query_seed << ", layout seed " << layout_seed << "\n"
                                      << topology);
      const DeclaredRun run(topology, rows, layout_seed, get_order_sensitive_catalog());
      for (const auto& [file, text] : baseline.files)
        ASSERT_EQ(run.get_sorted_lines(file), baseline.get_sorted_lines(file)) << file;
      // After a merge in batch order, even the row order is independent of the schedule.
      ASSERT_EQ(DeclaredRun(topology, rows, ~layout_seed, get_order_sensitive_catalog()).files.at("out.csv"),
                run.files.at("out.csv"));
    }
  }
  EXPECT_GT(output_row_count, 25 * 50);
}

TEST_P(RandomTopology, OutputIsIndependentOfFailures) {
  int restore_count = 0;
  for (uint64_t query_seed = GetParam() * 25, end = query_seed + 25; query_seed < end; ++query_seed) {
    const std::string rows = make_random_rows(query_seed);
    const DeclaredRun baseline(make_random_topology(query_seed, 0), rows, 0, get_order_sensitive_catalog());
    const std::string topology = make_random_topology(query_seed, query_seed + 1);
    SCOPED_TRACE(testing::Message() << "query seed " << query_seed << "\n" << topology);
    const DeclaredRun run(topology, rows, query_seed, get_order_sensitive_catalog(), 8);
    for (const auto& [file, text] : baseline.files)
      ASSERT_EQ(run.get_sorted_lines(file), baseline.get_sorted_lines(file)) << file;
    ASSERT_EQ(run.counters, baseline.counters);
    restore_count += run.restore_count;
  }
  EXPECT_GT(restore_count, 25);
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomTopology, testing::Range(0, 4));

}  // namespace
}  // namespace braid::test
