#include <gmock/gmock.h>

#include <format>

#include "linearroad/schemas/schemas.h"
#include "linearroad/validator/expected_answers.h"
#include "runtime/connectors/file/file_sink.h"
#include "runtime/formats/csv/formatter.h"
#include "runtime/storage/recovery_files.h"
#include "tests/simulation/fault_injection.h"
#include "tests/simulation/linear_road.h"
#include "tests/support/cases.h"
#include "tests/support/errors.h"
#include "tests/support/files.h"
#include "tests/support/random_traffic.h"

namespace braid::test {
namespace {

Plan make_eager_plan(const Assignments& assignments, int64_t interval_ms = 1) {
  Plan plan = make_linear_road_plan(assignments);
  plan.recovery = make_eager_recovery_plan(interval_ms);
  return plan;
}

// Formats the metrics that must not depend on the number of failures.
std::string format_metrics(const Simulation& run) {
  std::string text = std::format("{} rows", run.get_metrics("events.0").rows_out);
  for (const NodePlan& node : run.get_plan().nodes) {
    const std::optional<OutputMetrics> output = run.get_metrics(node.name).output;
    if (!output) continue;
    text += std::format("\n{}: {} rows, {} timed", node.name, output->rows, output->response.rows);
    for (const auto& [minute, digest] : output->unstored) text += std::format(" {}:{}", digest.rows, digest.sum);
  }
  for (const auto& [name, count] : run.get_counters()) text += std::format("\n{}: {}", name, count);
  return text;
}

class Failures : public testing::TestWithParam<int> {};

constexpr int test_count = 8;
constexpr int inputs_per_test = 16;
constexpr int schedules_per_input = 8;
static_assert(test_count * inputs_per_test * schedules_per_input >= 1000);

TEST_P(Failures, ProduceExpectedRowsExactlyOnce) {
  int restore_count = 0;
  for (uint64_t seed = GetParam() * inputs_per_test, end = seed + inputs_per_test; seed < end; ++seed) {
    const RandomTraffic traffic(seed);
    const Multiarray events = traffic.events.slice(0, std::min<size_t>(traffic.events.size(), 2500));
    std::mt19937_64 random(seed);
    const auto pick_random = [&](std::initializer_list<int> values) {
      return values.begin()[random() % values.size()];
    };
    const ScratchDirectory input_directory;
    const int pace = pick_random({0, 1'000'000, 1'000'000});
    const bool stores_all = pace == 0 || random() % 3 != 0;
    const Assignments assignments{
        make_assignment("input", input_directory.write("input.csv", CsvFormatter().format(events))),
        make_assignment("history", input_directory.write("history.csv", CsvFormatter().format(traffic.history))),
        make_assignment("splitters", pick_random({1, 2, 3})),
        make_assignment("workers", pick_random({1, 2, 3})),
        make_assignment("layers", pick_random({1, 2})),
        make_assignment("dbnodes", pick_random({1, 2})),
        make_assignment("batch", pick_random({1, 1000})),
        make_assignment("window_rows", pick_random({11, 40})),
        make_assignment("pace", pace),
        make_assignment("pace_from", pace == 0 ? 0 : pick_random({0, 2})),
        make_assignment("store", stores_all ? "all" : "paced"),
        make_assignment("credit_bytes", pick_random({1, 2000}))};
    const Plan plan = make_eager_plan(assignments);

    const ScratchDirectory baseline_directory;
    Simulation baseline(make_linear_road_plan(assignments), get_linear_road_catalog(), baseline_directory.path(), seed);
    baseline.run();
    const std::vector<std::string> expected =
        stores_all ? normalize_answers(lr::validator::format_expected_answers(events, &traffic.history))
                   : read_answers_in(baseline_directory.path());

    for (uint64_t schedule = seed * schedules_per_input; schedule < (seed + 1) * schedules_per_input; ++schedule) {
      SCOPED_TRACE(testing::Message() << "schedule " << schedule << ", " << testing::PrintToString(assignments));
      const ScratchDirectory directory;
      Simulation run(plan, get_linear_road_catalog(), directory.path(), schedule);
      FaultInjection faults(run, schedule, baseline.get_step_count() * 2 / 3 + 1);
      ASSERT_NO_THROW(faults.run(pick_random({1, 2, 4})));
      ASSERT_EQ(read_answers_in(directory.path()), expected);
      ASSERT_EQ(format_metrics(run), format_metrics(baseline));
      restore_count += faults.get_restore_count();
    }
  }
  EXPECT_GT(restore_count, inputs_per_test * schedules_per_input / 2);
}

INSTANTIATE_TEST_SUITE_P(Seeds, Failures, testing::Range(0, test_count));

class Recovery : public testing::Test {
 protected:
  Simulation& start(const std::string& input, const Assignments& extra_assignments = {}, int64_t interval_ms = 1) {
    Assignments assignments{make_assignment("input", input_directory.write("in.csv", input)), "window_rows=7",
                            "credit_bytes=1000"};
    assignments.insert(assignments.end(), extra_assignments.begin(), extra_assignments.end());
    return run.emplace(make_eager_plan(assignments, interval_ms), get_linear_road_catalog(), directory.path(), 1);
  }
  void run_until_checkpoints(uint64_t taken) {
    while (run->get_metrics("events.0").checkpoints.taken < taken) ASSERT_FALSE(run->run(1));
  }
  RecoveryFiles get_recovery_files(NodeId node) const { return {run->get_plan(), run->get_plan().nodes[node]}; }
  size_t count_tolls() const { return split_lines(read_file(directory / "tolls.csv")).size(); }

  ScratchDirectory input_directory;
  ScratchDirectory directory;
  std::optional<Simulation> run;
};

TEST_F(Recovery, KeepsTwoCheckpointsAndFallsBackFromCorruptOne) {
  start(make_sparse_traffic(0, 9000));
  run_until_checkpoints(4);
  std::vector<uint64_t> checkpoints = get_recovery_files(2).list_checkpoints();
  std::ranges::sort(checkpoints);
  ASSERT_EQ(checkpoints.size(), 2);
  std::filesystem::resize_file(get_recovery_files(2).get_snapshot_path(checkpoints[1]), 100);
  run->restart();
  EXPECT_EQ(run->get_restored_checkpoint(), checkpoints[1]);
  run->run();
  EXPECT_EQ(run->get_restored_checkpoint(), checkpoints[0]);
  EXPECT_EQ(count_tolls(), 9000);
}

TEST_F(Recovery, RewritesDeletedOutputFile) {
  start(make_sparse_traffic(0, 9000));
  run_until_checkpoints(2);
  std::filesystem::remove(directory / "tolls.csv");
  run->restart();
  run->run();
  EXPECT_EQ(run->get_restored_checkpoint(), 0);
  EXPECT_EQ(count_tolls(), 9000);
}

TEST_F(Recovery, RestoresPositionInMultipliedInputWithDifferentSourceBatches) {
  std::string lines;
  std::string padded;
  for (int row = 0; row < 6000; ++row) {
    const std::string line = std::format("0,{},{},30,0,0,0,5,26400,-1,-1,-1,-1,-1,-1", row / 7, row);
    lines += line + "\n";
    padded += line + std::string(60, ' ') + "\r\n";
  }
  start(padded, {"multiply=3"});
  while (run->get_metrics("events.0").rows_out < 10'000) run->run(1);
  input_directory.write("in.csv", lines);
  run->restart();
  EXPECT_GT(run->get_restored_checkpoint(), 0);
  run->run();
  std::vector<std::string> answers = read_answers_in(directory.path());
  EXPECT_EQ(answers.size(), 18'000);
  EXPECT_EQ(std::ranges::adjacent_find(answers), answers.end());
}

TEST_F(Recovery, RejectsChangedOrTruncatedInput) {
  start(make_sparse_traffic(0, 900));
  run->run(500);
  const size_t written = count_tolls();
  for (const std::string& changed : {make_sparse_traffic(1, 900), make_sparse_traffic(0, 3)}) {
    input_directory.write("in.csv", changed);
    run->restart();
    EXPECT_THAT(get_error_message([&] { run->run(); }),
                testing::HasSubstr("in.csv has changed somewhere in rows 1 to"));
    EXPECT_EQ(count_tolls(), written);
  }
}

TEST_F(Recovery, RejectsRowsAppendedAfterEndOfInput) {
  start(make_sparse_traffic(0, 10)).run();
  input_directory.write("in.csv", make_sparse_traffic(0, 11));
  run->restart();
  EXPECT_THAT(get_error_message([&] { run->run(); }),
              testing::HasSubstr("in.csv has grown since this run read it to its end"));
}

TEST_F(Recovery, RejectsMissingInputJournal) {
  Plan plan = make_eager_plan({make_assignment("input", input_directory.write("in.csv", make_sparse_traffic(0, 10)))});
  plan.recovery.begun = true;
  EXPECT_THAT(get_error_message([&] { Simulation(plan, get_linear_road_catalog(), directory.path(), 1); }),
              testing::HasSubstr("the rows that were read cannot be checked"));
}

// A user's table may change between a failure and the replay of its lookups.
TEST_F(Recovery, ChangedOutputOfReplayedBatchDoesNotShiftLaterBatches) {
  const auto make_batch = [](uint64_t batch_sequence, size_t row_count) {
    return Batch{{batch_sequence}, Multiarray(lr::tolls::schema(), row_count)};
  };
  const auto open_sink = [&] {
    auto file = std::make_unique<FileSink>(directory / "a.csv", directory / "journal", 5000);
    file->open();
    return file;
  };
  open_sink()->write({.batch_sequence = 3, .batch_rows = 2, .rows = 2}, "a\nb\n");
  EXPECT_EQ(open_sink()->begin_part(make_batch(3, 5)), 5);
  EXPECT_EQ(open_sink()->begin_part(make_batch(4, 5)), 0);

  open_sink()->write({.batch_sequence = 4, .batch_rows = 3, .rows = 3}, "c\n\"d\n\"\ne\n");
  std::filesystem::resize_file(directory / "a.csv", 9);
  EXPECT_EQ(open_sink()->begin_part(make_batch(4, 3)), 1);
  EXPECT_EQ(read_file(directory / "a.csv"), "a\nb\nc\n");
  for (const Batch& other : {make_batch(4, 2), make_batch(5, 3)}) {
    EXPECT_THAT(get_error_message([&] { open_sink()->begin_part(other); }), testing::HasSubstr("1 of the 3 rows"));
  }
}

TEST_F(Recovery, KeepsPaceAcrossRecoveryAndResetsItOnResume) {
  start(make_sparse_traffic(0, 300), {"pace=1"}, 20'000);
  while (run->now_ns() < 100 * ns_per_second) run->run(1);
  run->advance_clock(7 * ns_per_second);
  run->restart();
  while (run->now_ns() < 200 * ns_per_second) run->run(1);
  EXPECT_EQ(run->get_metrics("tolls.0").output->response.max_ms / 1000, 7);

  run->stop();
  run->run();
  run->advance_clock(1000 * ns_per_second);
  run->increment_resume_count();
  run->restart();
  run->run();
  EXPECT_EQ(run->get_metrics("tolls.0").output->response.max_ms / 1000, 7);
  EXPECT_NEAR(static_cast<double>(run->now_ns()) / ns_per_second, 1299, 2);
  EXPECT_EQ(count_tolls(), 300);
}

TEST_F(Recovery, ContinuesAfterCheckpointWriteFailure) {
  start(make_sparse_traffic(0, 3000));
  std::filesystem::create_directories(get_recovery_files(2).get_temporary_path() / "in the way");
  run->run();
  EXPECT_EQ(count_tolls(), 3000);
  EXPECT_EQ(run->get_metrics("events.0").checkpoints.taken, 0);
  EXPECT_GT(run->get_metrics("events.0").checkpoints.failed, 0);
  EXPECT_THAT(run->get_metrics(run->get_plan().nodes[2].name).checkpoints.failure, testing::HasSubstr("cannot create"));
}

TEST_F(Recovery, TakesNoCheckpointInShortRun) {
  start(make_sparse_traffic(0, 3000), {}, RecoveryPlan{}.interval_ms).run();
  EXPECT_THAT(get_recovery_files(0).list_checkpoints(), testing::IsEmpty());
  EXPECT_EQ(run->get_durable_size(directory / "tolls.csv"), 0);
}

}  // namespace
}  // namespace braid::test
