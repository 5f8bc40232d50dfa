#include <gmock/gmock.h>

#include <format>

#include "linearroad/validator/expected_answers.h"
#include "runtime/formats/csv/formatter.h"
#include "tests/simulation/declared_run.h"
#include "tests/simulation/deferred_output.h"
#include "tests/simulation/fault_injection.h"
#include "tests/simulation/linear_road.h"
#include "tests/simulation/random_topology.h"
#include "tests/support/cases.h"
#include "tests/support/files.h"
#include "tests/support/random_traffic.h"

namespace braid::test {
namespace {

class StreamedBatches : public testing::TestWithParam<int> {
 protected:
  static constexpr uint64_t seed_count = 16;
  const uint64_t first_seed = 1000 + GetParam() * seed_count;
};

TEST_P(StreamedBatches, HaveSameRowsAndOrderAsWholeBatches) {
  for (uint64_t seed = first_seed; seed < first_seed + seed_count; ++seed) {
    const std::string rows = make_random_rows(seed);
    const std::string topology = make_random_topology(seed, seed);
    SCOPED_TRACE(testing::Message() << "seed " << seed << "\n" << topology);
    const DeclaredRun whole(topology, rows, seed, get_order_sensitive_catalog());
    const DeclaredRun streamed(topology, rows, ~seed, defer_map_output(get_order_sensitive_catalog(), 1));
    for (const auto& [file, text] : whole.files)
      ASSERT_EQ(streamed.get_sorted_lines(file), whole.get_sorted_lines(file)) << file;
    ASSERT_EQ(streamed.files.at("out.csv"), whole.files.at("out.csv"));
  }
}

TEST_P(StreamedBatches, AreWrittenExactlyOnceInRandomTopologies) {
  int restore_count = 0;
  for (uint64_t seed = first_seed; seed < first_seed + seed_count; ++seed) {
    const std::string rows = make_random_rows(seed);
    const std::string topology = make_random_topology(seed, seed);
    SCOPED_TRACE(testing::Message() << "seed " << seed << "\n" << topology);
    const DeclaredRun whole(topology, rows, seed, get_order_sensitive_catalog());
    const DeclaredRun streamed(topology, rows, seed, defer_map_output(get_order_sensitive_catalog(), 1), 8);
    for (const auto& [file, text] : whole.files)
      ASSERT_EQ(streamed.get_sorted_lines(file), whole.get_sorted_lines(file)) << file;
    ASSERT_EQ(streamed.counters, whole.counters);
    restore_count += streamed.restore_count;
  }
  EXPECT_GT(restore_count, seed_count);
}

// Linear Road adds zips, forwarding merges, queries, and snapshots that replay logged rows.
TEST_P(StreamedBatches, AreWrittenExactlyOnceInLinearRoad) {
  int restore_count = 0;
  for (uint64_t seed = first_seed; seed < first_seed + seed_count; ++seed) {
    const RandomTraffic traffic(seed);
    const Multiarray events = traffic.events.slice(0, std::min<size_t>(traffic.events.size(), 1500));
    const ScratchDirectory input_directory;
    const Assignments assignments{
        make_assignment("input", input_directory.write("input.csv", CsvFormatter().format(events))),
        make_assignment("history", input_directory.write("history.csv", CsvFormatter().format(traffic.history))),
        make_assignment("workers", 1 + seed % 3),
        make_assignment("layers", 1 + seed % 2),
        make_assignment("pace", seed / 2 % 4 == 0 ? 0 : 1'000'000),
        make_assignment("credit_bytes", seed / 8 % 2 == 0 ? 1 : 2000),
        "dbnodes=2",
        "window_rows=40"};
    SCOPED_TRACE(testing::Message() << "seed " << seed << ", " << testing::PrintToString(assignments));
    Plan plan = make_linear_road_plan(assignments);
    plan.recovery = make_eager_recovery_plan();
    const ScratchDirectory directory;
    Simulation run(plan, defer_map_output(get_linear_road_catalog(), 1 + seed % 2), directory.path(), seed);
    FaultInjection faults(run, seed, 3000);
    ASSERT_NO_THROW(faults.run(5));
    ASSERT_EQ(read_answers_in(directory.path()),
              normalize_answers(lr::validator::format_expected_answers(events, &traffic.history)));
    restore_count += faults.get_restore_count();
  }
  EXPECT_GT(restore_count, seed_count);
}

INSTANTIATE_TEST_SUITE_P(Seeds, StreamedBatches, testing::Range(0, 4));

// One batch closes 300 windows of 1,000 keys. Its 12 MB are split over two filters and merged again, so the merge must
// accept the second filter's rows before the first filter can finish.
TEST(StreamedAggregate, PassesSplitAndMergeWithBoundedQueues) {
  constexpr int key_count = 1000;
  constexpr int window_count = 300;
  const ScratchDirectory directory;
  std::string input;
  for (int key = 0; key < key_count; ++key) input += std::format("0,{}\n", key);
  const std::string topology = std::format(R"(
schemas:
  row: {{time: t, columns: {{t: integer, k: integer}}}}
links: {{credit_bytes: 1}}
stages:
  in: {{read: "{}", schema: row}}
  counts: {{aggregate: in, by: k, over: {}s, every: 1s, compute: {{n: count}}}}
  halves: {{split: counts, route: modulo(k), nodes: 2}}
  kept: {{filter: halves, where: n = 1, nodes: 2}}
  merged: {{merge: kept}}
  totals: {{aggregate: merged, by: k, over: 1000s, compute: {{n: sum(n)}}}}
  out: {{merge: totals, write: out.csv}}
)",
                                           directory.write("input.csv", input), window_count);
  const Catalog catalog;
  Simulation run(make_plan(Topology::load(directory.write("topology.yaml", topology), {}), catalog, 2), catalog,
                 directory.path(), 1);
  run.run();

  std::vector<std::string> expected{"start,end,k,n"};
  for (int key = 0; key < key_count; ++key) {
    expected.push_back(std::format("-1000,0,{},{}", key, window_count - 1));
    expected.push_back(std::format("0,1000,{},1", key));
  }
  std::ranges::sort(expected);
  EXPECT_EQ(read_sorted_lines(directory / "out.csv"), expected);
  EXPECT_LT(run.get_max_queued_bytes(), 3 << 20);
}

}  // namespace
}  // namespace braid::test
