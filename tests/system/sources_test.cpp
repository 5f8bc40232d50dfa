#include <gmock/gmock.h>

#include <format>
#include <nlohmann/json.hpp>

#include "tests/support/checkpoints.h"
#include "tests/support/sandbox.h"

namespace braid::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;

class Sources : public testing::Test {
 protected:
  // The stage `in` of `stages` is summed over windows of 100 s into out.csv.
  Arguments make_command(std::string_view stages, std::string_view aggregate_options = "",
                         std::string_view sections = "") {
    sandbox.write("job.yaml",
                  std::format("schemas: {{row: {{time: t, columns: {{t: integer, v: integer}}}}}}\n{}\nstages:\n  {}\n"
                              "  sums: {{aggregate: in, over: 100s, compute: {{v: sum(v)}}, {}}}\n"
                              "  out: {{merge: sums, write: out.csv}}\n",
                              sections, stages, aggregate_options));
    return {"braid", "run", "job.yaml", "--out", "run", "--overwrite"};
  }
  Arguments read_output() const { return read_sorted_lines(sandbox / "run/out.csv"); }
  nlohmann::json read_report() const { return nlohmann::json::parse(read_file(sandbox / "run/report.json")); }

  Sandbox sandbox;
};

TEST_F(Sources, ReadsDirectoriesAndGlobsWithSeveralStages) {
  fs::create_directories(sandbox / "east/day=2");
  sandbox.write("east/a.csv", "t,v\n250,1\n50,2\n");
  sandbox.write("east/day=2/b.csv", "v,t\n4,150\n");
  sandbox.write("east/_SUCCESS", "not a row");
  sandbox.write("east/.a.csv.crc", "not a row");
  sandbox.write("west-1.csv", "10,8\n");
  sandbox.write("west-2.csv", "260,16\n");
  const ProcessResult result =
      sandbox.run(make_command("east: {read: east, schema: row, nodes: 3}\n  west: {read: west-*.csv, schema: row}\n  "
                               "in: {merge: [east, west]}"));
  ASSERT_EQ(result.status, 0) << result.err;
  EXPECT_THAT(read_output(), ElementsAre("0,100,10", "100,200,4", "200,300,17", "start,end,v"));
  EXPECT_EQ(read_report()["rows_in"], 5);
  EXPECT_EQ(read_report()["inputs"].size(), 4);
}

TEST_F(Sources, RejectsInvalidSourcesBeforeStart) {
  fs::create_directory(sandbox / "empty");
  sandbox.write("a.csv", "1,1\n");
  fs::create_symlink("a.csv", sandbox / "latest.csv");
  for (const auto& [stages, cause] : std::vector<std::pair<std::string, std::string>>{
           {"in: {read: empty, schema: row}", "no file is in the directory"},
           {"in: {read: b*.csv, schema: row}", "no file matches"},
           {"in: {read: [a.csv, a*.csv], schema: row}", "a.csv is given twice"},
           {"in: {read: '*.csv', schema: row}", "a.csv is given twice, also as"},
           {"in: {read: '-', schema: row}", "sums must state how long a window waits"},
           {"in: {read: '-', schema: row, nodes: 2}", "a live input has one reader"},
           {"in: {read: a.csv, schema: row, nodes: 2, multiply: 2}", "multiply needs a topology with one reader"}}) {
    const ProcessResult result = sandbox.run(make_command(stages));
    EXPECT_EQ(result.status, 2) << stages;
    EXPECT_THAT(result.err, HasSubstr(cause));
  }
}

TEST_F(Sources, GlobSkipsRunDirectoryAndMissingAlternatives) {
  fs::create_directories(sandbox / "p[1]/x");
  sandbox.write("p[1]/x/a.csv", "1,1\n");
  for (const char* glob : {"'{x,y}/*.csv'", "'[rx]*'"}) {
    make_command(std::format("in: {{read: {}, schema: row}}", glob));
    fs::rename(sandbox / "job.yaml", sandbox / "p[1]/job.yaml");
    const ProcessResult result = sandbox.run({"braid", "run", "p[1]/job.yaml", "--out", "p[1]/run", "--overwrite"});
    ASSERT_EQ(result.status, 0) << result.err;
    EXPECT_EQ(read_file(sandbox / "p[1]/run/out.csv"), "start,end,v\n0,100,1\n");
  }
}

TEST_F(Sources, NeverOverwritesFileThatGlobMatches) {
  fs::create_directory(sandbox / "run");
  sandbox.write("run/out.csv", "1,1\n");
  EXPECT_THAT(sandbox.run(make_command("in: {read: run/*.csv, schema: row}")).err, HasSubstr("which it reads"));
  EXPECT_EQ(read_file(sandbox / "run/out.csv"), "1,1\n");
}

TEST_F(Sources, ReadsMoreOverlappingFilesThanDescriptors) {
  fs::create_directory(sandbox / "in");
  std::string rows;
  for (int time = 0; time < 200; ++time) rows += std::format("{},1\n", time);
  for (int index = 0; index < 300; ++index) sandbox.write(std::format("in/{}.csv", index), rows);
  for (const char* lateness : {"", "lateness: 0s"}) {
    make_command("in: {read: in, schema: row, window_rows: 5}", lateness);
    const ProcessResult result =
        sandbox.run({"sh", "-c", "ulimit -n 200 && exec braid run job.yaml --out run --overwrite"});
    ASSERT_EQ(result.status, 0) << result.err;
    EXPECT_THAT(read_output(), ElementsAre("0,100,30000", "100,200,30000", "start,end,v"));
  }
}

TEST_F(Sources, LiveInputMeetsFiles) {
  sandbox.write("a.csv", "10,1\n110,2\n210,4\n");
  const std::unique_ptr<Command> run = sandbox.start(make_command(
      "old: {read: a.csv, schema: row}\n  new: {read: '-', schema: row}\n  in: {merge: [old, new]}", "lateness: 0s"));
  run->feed("20,8\n30,16\n120,32\n");
  ASSERT_TRUE(wait_until([&] { return exists(sandbox / "run/out.csv") && read_output().size() == 2; })) << run->err();
  run->close_input();
  ASSERT_EQ(run->finish().status, 0) << run->err();
  EXPECT_THAT(read_output(), ElementsAre("0,100,25", "100,200,34", "200,300,4", "start,end,v"));
}

TEST_F(Sources, IdleStageDoesNotHoldBackOthers) {
  sandbox.write("idle.csv", "1,1\n2,2\n");
  const std::unique_ptr<Command> run =
      sandbox.start(make_command("idle: {read: 'follow:idle.csv', schema: row, quiet: 100ms}\n  busy: {read: '-', "
                                 "schema: row}\n  in: {merge: [idle, busy]}",
                                 "lateness: 0s"));
  run->feed("10,4\n20,8\n1000,16\n");
  ASSERT_TRUE(wait_until([&] { return exists(sandbox / "run/out.csv") && read_output().size() == 2; }, 30'000))
      << run->err();
  run->process().signal(SIGINT);
  ASSERT_EQ(run->finish().status, 0) << run->err();
  EXPECT_EQ(read_file(sandbox / "run/sums-partial.csv"), "start,end,v\n1000,1100,16\n");
}

// A run that fails at a bad row near the end of its input, after a checkpoint.
class FailedRun : public Sources, public testing::WithParamInterface<std::string> {
 protected:
  // The input grows until the run lasts long enough for a checkpoint, however slow the disk is.
  void SetUp() override {
    const Arguments command =
        make_command("in: {read: in, schema: row, window_rows: 20}", "lateness: 0s", "recovery: {checkpoint: 1ms}");
    do {
      for (const int end = 3 * row_count + 60'000; row_count < end; ++row_count)
        rows += std::format("{},1\n", row_count);
      write_input(std::format("{}{},x\n", rows, row_count));
      ASSERT_THAT(sandbox.run(command).err, HasSubstr(std::format("in:{}: v is \"x\"", row_count + 1)));
    } while (!has_complete_checkpoint({sandbox / "run"}));
  }

  void write_input(const std::string& text) {
    sandbox.write("plain", text);
    ASSERT_EQ(sandbox.run({"sh", "-c", GetParam() + " < plain > in"}).status, 0);
  }

  int row_count = 0;
  std::string rows;
};

TEST_P(FailedRun, ResumesAfterCorrection) {
  write_input(std::format("{}{},5\n", rows, row_count));
  const ProcessResult resumed = sandbox.run({"braid", "resume", "run"});
  ASSERT_EQ(resumed.status, 0) << resumed.err;
  Arguments expected{"start,end,v", std::format("{},{},5", row_count, row_count + 100)};
  for (int start = 0; start < row_count; start += 100) expected.push_back(std::format("{},{},100", start, start + 100));
  std::ranges::sort(expected);
  EXPECT_EQ(read_output(), expected);
  EXPECT_GT(read_report()["incidents"][0]["window"], 0);
  const nlohmann::json resumed_digest = read_report()["inputs"];
  ASSERT_EQ(sandbox.run(make_command("in: {read: in, schema: row}")).status, 0);
  EXPECT_EQ(resumed_digest, read_report()["inputs"]);
}

TEST_P(FailedRun, RejectsChangeBeforeCheckpointEvenWithSameSizeAndTime) {
  const fs::file_time_type write_time = fs::last_write_time(sandbox / "in");
  write_input(std::format("0,2{}{},5\n", rows.substr(3), row_count));
  fs::last_write_time(sandbox / "in", write_time);
  EXPECT_THAT(sandbox.run({"braid", "resume", "run"}).err, HasSubstr("in has changed somewhere in its first"));
  write_input("0,1\n");
  EXPECT_THAT(sandbox.run({"braid", "resume", "run"}).err, HasSubstr("in is shorter than it was"));
}

INSTANTIATE_TEST_SUITE_P(Formats, FailedRun, testing::Values("cat", "gzip", "zstd"),
                         [](const auto& info) { return info.param; });

}  // namespace
}  // namespace braid::test
