#include "tests/simulation/simulation.h"

#include <gtest/gtest.h>

#include "linearroad/validator/expected_answers.h"
#include "runtime/formats/csv/formatter.h"
#include "tests/simulation/linear_road.h"
#include "tests/support/cases.h"
#include "tests/support/files.h"
#include "tests/support/random_traffic.h"

namespace braid::test {
namespace {

// A finished run of the Linear Road topology.
class SimulatedRun {
 public:
  SimulatedRun(const Assignments& assignments, uint64_t seed)
      : simulation_(make_linear_road_plan(assignments), get_linear_road_catalog(), directory_.path(), seed) {
    simulation_.run();
  }

  const Simulation* operator->() const { return &simulation_; }
  std::vector<std::string> read_answers() const { return read_answers_in(directory_.path()); }
  std::string read_output_file(std::string_view name) const { return read_file(directory_ / name); }

 private:
  ScratchDirectory directory_;
  Simulation simulation_;
};

class EveryPlan : public testing::TestWithParam<std::string> {};

TEST_P(EveryPlan, ProducesExpectedRows) {
  const std::optional<Case> test_case = find_case(GetParam());
  if (!test_case) GTEST_SKIP() << "BRAID_MITSIM_CASE is not set";
  const std::vector<std::string> expected = normalize_answers(read_file(test_case->expected));
  uint64_t seed = 0;
  for (const int splitters : {1, 3}) {
    for (const int workers : {1, 2, 9}) {
      for (const int dbnodes : {1, 2}) {
        for (const char* max_batch_rows : {"1", "7", "auto"}) {
          const SimulatedRun run(
              {make_assignment("input", test_case->input), make_assignment("history", test_case->history),
               make_assignment("splitters", splitters), make_assignment("workers", workers),
               make_assignment("dbnodes", dbnodes), make_assignment("window_rows", max_batch_rows)},
              ++seed);
          ASSERT_EQ(run.read_answers(), expected) << splitters << " splitters, " << workers << " workers, " << dbnodes
                                                  << " dbnodes, batches of " << max_batch_rows;
        }
      }
    }
  }
}

// Travel times come from SQL alone, so the system tests have that case.
std::vector<std::string> get_cases_without_travel() {
  std::vector<std::string> names = list_case_names();
  std::erase(names, "travel_time");
  return names;
}

INSTANTIATE_TEST_SUITE_P(Cases, EveryPlan, testing::ValuesIn(get_cases_without_travel()),
                         [](const auto& test) { return test.param; });

class RandomRun : public testing::TestWithParam<int> {};

TEST_P(RandomRun, MatchesReferenceModelForAnyPlanAndSchedule) {
  for (uint64_t seed = GetParam() * 15, end = seed + 15; seed < end; ++seed) {
    const RandomTraffic traffic(seed);
    const ScratchDirectory directory;
    const std::string input = directory.write("input.csv", CsvFormatter().format(traffic.events));
    const std::string history = directory.write("history.csv", CsvFormatter().format(traffic.history));
    const std::vector<std::string> expected =
        normalize_answers(lr::validator::format_expected_answers(traffic.events, &traffic.history));

    std::mt19937_64 random(seed);
    const auto pick_random = [&](std::initializer_list<int> values) {
      return values.begin()[random() % values.size()];
    };
    for (const int credit_bytes : {1, pick_random({300, 2000, 1 << 20})}) {
      const int pace = pick_random({0, 1});
      const Assignments plan{make_assignment("input", input),
                             make_assignment("history", history),
                             make_assignment("splitters", pick_random({1, 2, 5})),
                             make_assignment("workers", pick_random({1, 2, 3, 10})),
                             make_assignment("dbnodes", pick_random({1, 2, 3})),
                             make_assignment("batch", pick_random({1, 5, 1000})),
                             make_assignment("window_rows", pick_random({3, 17, 200, 5000})),
                             make_assignment("pace", pace),
                             make_assignment("pace_from", pace * pick_random({0, 2})),
                             make_assignment("credit_bytes", credit_bytes)};
      SCOPED_TRACE(testing::Message() << "seed " << seed << ", " << testing::PrintToString(plan));
      ASSERT_EQ(SimulatedRun(plan, seed).read_answers(), expected);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomRun, testing::Range(0, 4));

TEST(Pacing, SchedulesFromFirstPacedRowAtConfiguredSpeed) {
  const ScratchDirectory directory;
  const SimulatedRun run(
      {make_assignment("input", directory.write("in.csv", make_sparse_traffic(1000, 101))), "pace=4"}, 1);
  EXPECT_EQ(run->now_ns() / (100 * ns_per_ms), 250);
  EXPECT_TRUE(run.read_output_file("tolls.csv").ends_with("0,1100,1100,1100.001,30,200\n"));
  EXPECT_EQ(run->get_metrics("tolls.0").output->response.max_ms, 1);
}

TEST(Pacing, DigestsFastForwardedRowsWithoutTimingThem) {
  const ScratchDirectory directory;
  const SimulatedRun run({make_assignment("input", directory.write("in.csv", make_sparse_traffic(0, 130))), "pace=1",
                          "pace_from=2", "store=paced", "window_rows=4"},
                         2);
  EXPECT_EQ(run->now_ns() / ns_per_second, 9);
  const OutputMetrics tolls = run->get_metrics("tolls.0").output.value();
  EXPECT_EQ(tolls.rows, 130);
  EXPECT_EQ(tolls.response.rows, 10);
  EXPECT_EQ(tolls.response.max_ms, 1);
  EXPECT_EQ(tolls.unstored.size(), 2);
  EXPECT_EQ(tolls.unstored.at(1).rows, 60);
  EXPECT_EQ(split_lines(run.read_output_file("tolls.csv")).size(), 10);
}

TEST(Multiplying, ProcessesEachCopyIndependently) {
  const ScratchDirectory directory;
  const std::string input =
      directory.write("in.csv", "0,0,4,30,1,0,0,5,1,-1,-1,-1,-1,-1,-1\n3,1,4,-1,1,-1,-1,-1,-1,9,-1,-1,-1,-1,2\n");
  const SimulatedRun run(
      {make_assignment("input", input),
       make_assignment("history", directory.write("history.csv", "4,2,1,77\n6,2,0,1\n")), "multiply=3", "dbnodes=2"},
      3);
  const std::vector<std::string> expected{"0,11,0,-1,0", "0,18,0,-1,0", "0,4,0,-1,0",
                                          "3,1,19,77",   "3,1,29,77",   "3,1,9,77"};
  EXPECT_EQ(run.read_answers(), expected);
}

TEST(Credit, BoundsInputQueueOfSlowNode) {
  const ScratchDirectory directory;
  const std::string input = directory.write("in.csv", make_sparse_traffic(0, 5000));
  for (uint64_t seed = 0; seed < 10; ++seed) {
    const SimulatedRun run({make_assignment("input", input), "workers=1", "window_rows=10", "credit_bytes=2000"}, seed);
    EXPECT_LE(run->get_max_queued_bytes(), 2000);
  }
}

TEST(Counters, CountSkippedUnmatchedAndIrregularRows) {
  const ScratchDirectory directory;
  const std::string input = directory.write("in.csv",
                                            "0,0,1,30,0,0,0,-7,1,-1,-1,-1,-1,-1,-1\n"
                                            "0,30,1,30,0,1,0,0,2,-1,-1,-1,-1,-1,-1\n"
                                            "0,59,1,30,0,1,0,100,3,-1,-1,-1,-1,-1,-1\n"
                                            "0,99,1,30,0,1,0,99,4,-1,-1,-1,-1,-1,-1\n"
                                            "3,99,1,-1,0,-1,-1,-1,-1,9,-1,-1,-1,-1,2\n"
                                            "4,99,1,-1,0,-1,-1,-1,-1,9,0,0,0,0,-1\n");
  Counters counters =
      SimulatedRun(
          {make_assignment("input", input), make_assignment("history", directory.write("history.csv", "1,1,0,5\n"))}, 4)
          ->get_counters();
  EXPECT_EQ(counters["irregular_reports"], 3);
  EXPECT_EQ(counters["unmatched_requests"], 1);
  EXPECT_EQ(counters["skipped_travel_requests"], 1);
}

}  // namespace
}  // namespace braid::test
