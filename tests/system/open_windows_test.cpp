#include <format>
#include <fstream>

#include "tests/system/runs.h"

namespace braid::test {
namespace {

using testing::AllOf;
using testing::Not;
using testing::StartsWith;

// Runs of an aggregate called `sums`, whose results are in out/out.csv.
class WindowedRun : public Runs {
 protected:
  void write_topology(std::string_view input, std::string_view time_type, std::string_view window) {
    sandbox.write("job.yaml", std::format(R"(
schemas:
  row: {{time: t, columns: {{t: {}, v: integer}}}}
stages:
  in: {{read: "{}", schema: row, max_jump: any, window_rows: 100}}
  sums: {{aggregate: in, {}, compute: {{v: sum(v)}}}}
  out: {{merge: sums, write: out.csv}}
)",
                                          time_type, input, window));
  }

  // Starts a run of standard input, and waits until `rows` have reached the sink.
  std::unique_ptr<Command> start_with_rows(std::string_view rows, int64_t watermark) {
    std::unique_ptr<Command> run = sandbox.start(run_command);
    run->feed(rows);
    EXPECT_TRUE(wait_until([&] {
      const nlohmann::json top = sample_top();
      return !top.is_null() &&
             std::ranges::all_of(top["nodes"], [&](const auto& node) { return node["time"] == watermark; });
    }));
    return run;
  }

  std::string read_output(const std::string& file = "out.csv") const { return read_file(sandbox / "out" / file); }

  const Arguments run_command{"braid", "run", "job.yaml", "--out", "out"};
  const Arguments stop_command{"braid", "stop", "--run", "out"};
  const Arguments drain_command = stop_command + Arguments{"--drain"};
  const Arguments resume_command{"braid", "resume", "out"};
};

TEST_F(WindowedRun, SummaryBeginsWithLateRowsAndSufficientLateness) {
  sandbox.write("in.csv", "1,1\n2,1\n75,1\n3,1\n76,1\n61,1\n");
  const auto run_with_lateness = [&](std::string_view lateness) {
    write_topology("in.csv", "integer", std::format("over: 10s, lateness: {}", lateness));
    return sandbox.run(run_command + Arguments{"--overwrite"}).err;
  };
  EXPECT_THAT(run_with_lateness("1m6s"), AllOf(StartsWith("Complete: "), Not(HasSubstr("deadline"))));
  EXPECT_THAT(run_with_lateness("1m5s"), StartsWith("1 late row is missing"));
  EXPECT_THAT(run_with_lateness("2s"),
              StartsWith("2 late rows are missing from the results of sums; see sums-late.csv. "
                         "\"lateness: 1m6s\" would have kept them.\nComplete: "));
  EXPECT_THAT(read_output("report.json"), StartsWith("{\n  \"late_rows\": ["));
  EXPECT_EQ(read_report()["late_rows"][0]["required_lateness"], "1m6s");
  EXPECT_EQ(read_report()["outputs"]["out"]["deadline_ms"], 0);
  EXPECT_FALSE(exists(sandbox / "out/sums-partial.csv"));
}

TEST_F(WindowedRun, PageBeginsWithLateRows) {
  if (sandbox.run({"chromium", "--version"}).status != 0) GTEST_SKIP() << "chromium is not installed";
  sandbox.write("in.csv", "1,1\n2,1\n75,1\n3,1\n76,1\n61,1\n");
  write_topology("in.csv", "epoch(s)", "over: 10s, lateness: 2s");
  ASSERT_EQ(sandbox.run(run_command).status, 0);
  EXPECT_THAT(sandbox.render_page("out/report.html"),
              AllOf(HasSubstr(">2 late rows are missing from the results. Complete</h1>"), HasSubstr("lateness: 1m6s"),
                    Not(HasSubstr(">deadline<"))));
}

TEST_F(WindowedRun, ReportFollowsEventTime) {
  constexpr int64_t first_minute = 29'000'000;
  std::string input;
  for (int second = 0; second < 3600; ++second) input += std::format("{},1\n", first_minute * 60 + second);
  sandbox.write("in.csv", input);
  write_topology("in.csv", "epoch(s)", "over: 1m");
  ASSERT_EQ(sandbox.run(run_command).status, 0);
  const nlohmann::json report = read_report();
  EXPECT_EQ(report["time_axis"]["calendar"], true);
  ASSERT_EQ(report["rows_by_minute"].size(), 60);
  ASSERT_EQ(report["outputs"]["out"]["minutes"].size(), 60);
  EXPECT_EQ(report["rows_by_minute"][59], nlohmann::json({{"minute", first_minute + 59}, {"rows", 60}}));
  EXPECT_EQ(report["outputs"]["out"]["minutes"][59]["minute"], first_minute + 59);
}

TEST_F(WindowedRun, StopOfLiveInputSeparatesPartialResults) {
  write_topology("-", "integer", "over: 10s, lateness: 0");
  const std::unique_ptr<Command> run = start_with_rows("1,1\n2,2\n11,4\n", 11);
  ASSERT_EQ(sandbox.run(stop_command).status, 0);
  EXPECT_THAT(run->finish().err, AllOf(HasSubstr("Stopped: "), HasSubstr("partial results are in sums-partial.csv")));
  EXPECT_EQ(read_output(), "start,end,v\n0,10,3\n");
  EXPECT_EQ(read_output("sums-partial.csv"), "start,end,v\n10,20,4\n");
}

TEST_F(WindowedRun, PartialResultsSumSharesOfWorkers) {
  sandbox.write("job.yaml", R"(
schemas:
  row: {time: t, columns: {t: integer, v: integer}}
stages:
  in: {read: "-", schema: row}
  by_value: {split: in, route: modulo(v), nodes: 1}
  sums: {aggregate: by_value, nodes: 2, over: 10s, lateness: 0, compute: {v: sum(v)}}
  out: {zip: sums, combine: sum(v), write: out.csv}
)");
  const std::unique_ptr<Command> run = start_with_rows("1,1\n2,2\n", 2);
  ASSERT_EQ(sandbox.run(stop_command).status, 0);
  EXPECT_EQ(read_output(), "start,end,v\n");
  EXPECT_EQ(read_output("sums-partial.csv"), "start,end,v\n0,10,3\n");
}

TEST_F(WindowedRun, DrainOfLiveInputClosesWindows) {
  write_topology("-", "integer", "over: 10s, lateness: 0");
  const std::unique_ptr<Command> run = start_with_rows("1,1\n2,2\n11,4\n", 11);
  ASSERT_EQ(sandbox.run(drain_command).status, 0);
  EXPECT_THAT(run->finish().err, AllOf(HasSubstr("Drained: "), Not(HasSubstr("partial results"))));
  EXPECT_EQ(read_output(), "start,end,v\n0,10,3\n10,20,4\n");
  EXPECT_EQ(read_output("sums-partial.csv"), "start,end,v\n");
}

TEST_F(WindowedRun, FailureReportsStartOfOldestOpenWindow) {
  write_topology("-", "integer", "over: 30s, every: 10s, lateness: 5s");
  const std::unique_ptr<Command> run = start_with_rows("101,1\n102,2\n143,4\n", 143);
  kill(get_node_pid("sums.0"), SIGKILL);
  EXPECT_THAT(run->finish().err, HasSubstr("before event time 110. Resend the input from that time"));
  EXPECT_THAT(read_output(), testing::EndsWith("100,130,3\n"));
}

// A resumable run of one row a second, in batches so small that it lasts for many seconds.
class ResumableWindowedRun : public WindowedRun {
 protected:
  static constexpr int row_count = 3'000'000;

  std::unique_ptr<Command> start_run() {
    std::ofstream input(sandbox / "in.csv");
    for (int row = 0; row < row_count; ++row) input << row << ",1\n";
    input.close();
    sandbox.write("job.yaml", R"(
schemas:
  row: {time: t, columns: {t: integer, v: integer}}
recovery: {checkpoint: off}
links: {credit_bytes: 4096}
stages:
  in: {read: in.csv, schema: row, window_rows: 7}
  sums: {aggregate: in, over: 1000s, compute: {v: sum(v)}}
  out: {merge: sums, write: out.csv}
)");
    std::unique_ptr<Command> run = sandbox.start(run_command);
    EXPECT_TRUE(wait_until([&] { return exists(sandbox / "out/out.csv") && read_output().contains("\n50000,"); }));
    return run;
  }

  // Returns the output for the first `input_row_count` rows.
  static std::string make_expected_output(int input_row_count) {
    std::string text = "start,end,v\n";
    for (int start = 0; start < input_row_count; start += 1000) {
      text += std::format("{},{},{}\n", start, start + 1000, std::min(input_row_count - start, 1000));
    }
    return text;
  }
};

TEST_F(ResumableWindowedRun, DrainAfterResumeRepeatsNoWindowAndEndsRun) {
  const std::unique_ptr<Command> run = start_run();
  ASSERT_EQ(sandbox.run(stop_command).status, 0);
  EXPECT_THAT(run->finish().err, AllOf(HasSubstr("Open windows are not written"), HasSubstr("braid resume")));
  const int stopped_row_count = read_report()["rows_in"];
  EXPECT_EQ(read_output(), make_expected_output((stopped_row_count - 1) / 1000 * 1000));

  const std::unique_ptr<Command> resumed = sandbox.start(resume_command);
  ASSERT_TRUE(wait_until([&] { return sandbox.run(drain_command).status == 0; }));
  EXPECT_THAT(resumed->finish().err, AllOf(HasSubstr("Drained: "), Not(HasSubstr("braid resume"))));
  EXPECT_EQ(read_output(), make_expected_output(read_report()["rows_in"]));
  EXPECT_THAT(sandbox.run(resume_command).err, HasSubstr("was stopped with --drain"));
}

TEST_F(ResumableWindowedRun, CrashDuringDrainIsNotRecovered) {
  const std::unique_ptr<Command> run = start_run();
  const pid_t worker = get_node_pid("sums.0");
  kill(worker, SIGSTOP);
  const std::unique_ptr<Command> drain = sandbox.start(drain_command);
  EXPECT_TRUE(wait_until([&] { return run->err().contains("Stopping"); }));
  kill(worker, SIGKILL);
  const ProcessResult failed = run->finish();
  EXPECT_EQ(failed.status, 1);
  EXPECT_THAT(failed.err, AllOf(HasSubstr("was being drained cannot recover"), Not(HasSubstr("braid resume"))));
  EXPECT_EQ(drain->finish().status, 1);
  EXPECT_THAT(make_expected_output(row_count), StartsWith(read_output()));
  EXPECT_THAT(sandbox.run(resume_command).err, HasSubstr("was stopped with --drain"));
}

TEST_F(WindowedRun, StopAfterEndOfLiveInputReportsCompleteRun) {
  write_topology("-", "integer", "over: 10s, lateness: 0");
  const std::unique_ptr<Command> run = start_with_rows("1,1\n2,2\n", 2);
  const pid_t worker = get_node_pid("sums.0");
  kill(worker, SIGSTOP);
  run->close_input();
  EXPECT_TRUE(wait_until([&] { return sample_top()["nodes"][0]["window"].is_null(); }));
  run->process().signal(SIGINT);
  EXPECT_TRUE(wait_until([&] { return run->err().contains("Stopping"); }));
  kill(worker, SIGCONT);
  EXPECT_THAT(run->finish().err, HasSubstr("Complete: "));
  EXPECT_EQ(read_report()["status"], "complete");
  EXPECT_EQ(read_output(), "start,end,v\n0,10,3\n");
}

}  // namespace
}  // namespace braid::test
