#include <gmock/gmock.h>

#include <format>
#include <fstream>

#include "tests/simulation/declared_run.h"
#include "tests/simulation/fault_injection.h"
#include "tests/simulation/linear_road.h"
#include "tests/support/errors.h"
#include "tests/support/files.h"

namespace braid::test {
namespace {

using testing::HasSubstr;

std::string make_rows(int first_time, int count) {
  std::string text;
  for (int time = first_time; time < first_time + count; ++time) text += std::format("{},1\n", time);
  return text;
}

// Files that change while they are read, or before a recovery.
class ChangedFiles : public testing::Test {
 protected:
  // Starts `stages`, whose last is called `last`, and runs until there is a checkpoint.
  void start(std::string_view stages) {
    const std::string topology = std::format(
        "schemas: {{row: {{time: t, columns: {{t: integer, v: integer}}}}}}\nlinks: {{credit_bytes: 500}}\n"
        "stages:\n  {}\n  out: {{merge: last, write: out.csv}}\n",
        stages);
    Plan plan = make_plan(Topology::load(inputs.write("_job.yaml", topology), {}), {}, 2);
    plan.recovery = make_eager_recovery_plan();
    run.emplace(plan, Catalog(), directory.path(), 1);
    while (run->get_metrics("in.0").checkpoints.taken < 2) ASSERT_FALSE(run->run(1));
  }

  void start_sum_of_two_files() {
    inputs.write("1.csv", make_rows(0, 5000));
    inputs.write("2.csv", make_rows(5000, 10));
    start("in: {read: ., schema: row, window_rows: 5}\n  last: {aggregate: in, over: 100s, compute: {v: sum(v)}}");
  }

  std::string get_run_error() {
    return get_error_message([&] { run->run(); });
  }

  ScratchDirectory inputs;
  ScratchDirectory directory;
  std::optional<Simulation> run;
};

TEST_F(ChangedFiles, FailsIfUnopenedFileShrinks) {
  start_sum_of_two_files();
  inputs.write("2.csv", "");
  EXPECT_THAT(get_run_error(), HasSubstr("2.csv has shrunk"));
}

TEST_F(ChangedFiles, FailsIfUnopenedFileIsReplaced) {
  start_sum_of_two_files();
  std::filesystem::rename(inputs.write("_new", make_rows(5000, 20)), inputs / "2.csv");
  EXPECT_THAT(get_run_error(), HasSubstr("2.csv was replaced"));
}

TEST_F(ChangedFiles, IgnoresRowsAddedAfterFirstPass) {
  start_sum_of_two_files();
  std::ofstream(inputs / "2.csv", std::ios::app) << "0,1\n";
  run->run();
  EXPECT_FALSE(run->get_counters().contains("late_rows"));
  EXPECT_THAT(read_file(directory / "out.csv"), testing::EndsWith("5000,5100,10\n"));
}

TEST_F(ChangedFiles, RecoveryRejectsNewRowOfClosedWindowAndAcceptsLaterOne) {
  start_sum_of_two_files();
  inputs.write("2.csv", make_rows(5000, 10) + "0,1\n");
  run->restart();
  EXPECT_THAT(get_run_error(), HasSubstr("2.csv has changed, and now has a row that is earlier"));
  inputs.write("2.csv", make_rows(5000, 11));
  run->restart();
  run->run();
  EXPECT_THAT(read_file(directory / "out.csv"), testing::EndsWith("5000,5100,11\n"));
}

TEST_F(ChangedFiles, SharedFileResumesAfterBadRowIsDeleted) {
  inputs.write("1.csv", make_rows(0, 9000) + "9000,oops\n" + make_rows(9000, 3000));
  start("in: {read: 1.csv, schema: row, window_rows: 5, nodes: 3}\n  last: {merge: in}");
  ASSERT_THAT(get_run_error(), HasSubstr("1.csv:9001: v is"));
  inputs.write("1.csv", make_rows(0, 12'000));
  run->restart();
  run->run();
  EXPECT_GT(run->get_restored_checkpoint(), 0);
  EXPECT_EQ(read_file(directory / "out.csv"), "t,v\n" + make_rows(0, 12'000));
}

TEST(SharedFile, ChecksTimeOrderAcrossStripes) {
  const ScratchDirectory inputs;
  for (int row_count = 110; row_count < 190; ++row_count) {
    const std::string input =
        inputs.write("in.csv", make_sparse_traffic(1000, row_count) + make_sparse_traffic(998 + row_count, 500));
    const ScratchDirectory directory;
    Simulation run(make_linear_road_plan({"input=" + input, "readers=2", "window_rows=5"}), get_linear_road_catalog(),
                   directory.path(), 1);
    EXPECT_THAT(get_error_message([&] { run.run(); }),
                HasSubstr(std::format("in.csv:{}: Time goes back from {}", row_count + 1, 999 + row_count)));
  }
}

TEST(LateStream, AggregateWithoutLatenessKeepsEveryRow) {
  const DeclaredRun run(
      "schemas: {row: {time: t, columns: {t: integer, v: integer}}}\nstages:\n  in: {read: '${input}', schema: row}\n"
      "  first: {aggregate: in, over: 10s, lateness: 0s, compute: {v: sum(v)}}\n  a: {merge: first, write: a.csv}\n"
      "  second: {aggregate: first.late, over: 60s, compute: {v: sum(v)}}\n  b: {merge: second, write: b.csv}\n",
      make_rows(0, 500) + "10,7\n" + make_rows(500, 500));
  EXPECT_EQ(run.files.at("b.csv"), "start,end,v\n0,60,7\n");
}

}  // namespace
}  // namespace braid::test
