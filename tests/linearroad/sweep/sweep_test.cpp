#include <absl/strings/str_split.h>
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "linearroad/sweep/results.h"
#include "tests/support/errors.h"
#include "tests/support/sandbox.h"

namespace braid::test {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;
using testing::AllOf;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

TEST(Grid, CrossesTopologiesAndValuesWithTheLastChangingFastest) {
  const lr::Grid grid({"a.yaml", "input=x,y", "b.yaml"}, {"workers=1, 2", "hosts=,p\\,q"});
  ASSERT_EQ(grid.points.size(), 8);
  EXPECT_THAT(grid.points[0].arguments, ElementsAre("a.yaml", "workers=1", "hosts=", "input=x,y"));
  EXPECT_THAT(grid.points[3].values, ElementsAre("a.yaml", "2", "p,q"));
  EXPECT_EQ(grid.points[5].label, "b.yaml workers=1 hosts=p,q");
}

TEST(Grid, HasAnAxisForOneTopologyOnlyIfNothingElseVaries) {
  EXPECT_THAT(lr::Grid({"a.yaml"}, {}).points.at(0).values, ElementsAre("a.yaml"));
  const lr::Point point = lr::Grid({"a.yaml"}, {"batch=7"}).points.at(0);
  EXPECT_THAT(point.values, ElementsAre("7"));
  EXPECT_THAT(point.arguments, ElementsAre("a.yaml", "batch=7"));
}

TEST(Grid, RejectsInvalidAxesAndPipes) {
  const auto get_error = [](const Arguments& arguments, const Arguments& varied) {
    return get_error_message([&] { lr::Grid(arguments, varied); });
  };
  EXPECT_THAT(get_error({"input=x"}, {}), HasSubstr("name a topology"));
  EXPECT_THAT(get_error({"a"}, {"workers"}), HasSubstr("such as --vary workers=1,2,4"));
  EXPECT_THAT(get_error({"a", "workers=1"}, {"workers=2,3"}), HasSubstr("workers is set twice"));
  EXPECT_THAT(get_error({"a"}, {"workers=1", "workers=2"}), HasSubstr("workers is set twice"));
  EXPECT_THAT(get_error({"a"}, {"workers=1,2,1"}), HasSubstr("use --repeat"));
  EXPECT_THAT(get_error({"a", "input=-"}, {}), HasSubstr("cannot be a pipe"));
  EXPECT_THAT(get_error({"a"}, Arguments(14, "x=1,2")), HasSubstr("over 10000 points"));
}

TEST(SweepResults, ReportMedianOfValidRuns) {
  using enum lr::Measurement::Result;
  const auto run = [](lr::Measurement::Result result, double seconds) {
    return lr::Measurement{.result = result, .reported = true, .rows = 600, .seconds = seconds, .worst_ms = 7};
  };
  const lr::Results results{lr::Grid({"a"}, {"n=1,2,3"}),
                            {{run(late, 6), run(failed, 0.1), run(passed, 1), run(wrong, 0.2), run(passed, 2)},
                             {run(unjudged, 1), run(unjudged, 2)},
                             {{.directory = "run-3", .cause = "no, \"never\""}}}};
  EXPECT_THAT(split_lines(lr::format_results_table(results)),
              ElementsAre(HasSubstr("median s"),
                          ContainsRegex("2 passed, 1 late, 1 wrong, 1 failed +2.00 +1.00 +6.00 +300 +7$"),
                          ContainsRegex("2 unjudged +1.50 +1.00 +2.00 +450 +7$"), ContainsRegex("1 failed( +-){5}$")));
  const ScratchDirectory out;
  lr::write_results(results, {.out = out.path()});
  EXPECT_EQ(split_lines(read_file(out / "sweep.csv")).back(), R"(3,1,failed,false,,,,,,,,,run-3,"no, ""never""")");
}

class Sweep : public testing::Test {
 protected:
  static Arguments make_command(const Arguments& arguments) {
    return Arguments{"braid", "lr", "sweep", "--out=out"} + arguments;
  }
  ProcessResult sweep(const Arguments& arguments) { return sandbox.run(make_command(arguments)); }
  json read_summary() { return json::parse(read_file(sandbox / "out/sweep.json")); }

  // Reads a column of sweep.csv. Valid only up to the first `cause`, which may contain commas.
  Arguments read_column(const std::string& name) {
    const Arguments lines = split_lines(read_file(sandbox / "out/sweep.csv"));
    const Arguments header = absl::StrSplit(lines.at(0), ',');
    Arguments cells;
    for (size_t line = 1; line < lines.size(); ++line) {
      const Arguments row = absl::StrSplit(lines[line], ',');
      cells.push_back(row.at(std::ranges::find(header, name) - header.begin()));
    }
    return cells;
  }

  const std::string input = "input=" + find_case("charging")->input;
  Sandbox sandbox;
};

TEST_F(Sweep, RunsEveryPointInRoundsAndValidatesAllFiveQueries) {
  const std::string source = "generate:xways=1,minutes=3,rows=asked";
  const ProcessResult process = sweep({get_deploy_path(), "input=" + source, "history=" + source,
                                       "segment_history=" + source, "--vary=multiply=3,2", "--repeat=2"});
  ASSERT_EQ(process.status, 0) << process.err;
  EXPECT_THAT(process.out, ContainsRegex("\n3 +2 passed .*\n2 +2 passed "));
  EXPECT_THAT(read_column("multiply"), ElementsAre("3", "3", "2", "2"));
  EXPECT_THAT(read_column("folder"), ElementsAre("run-1", "run-3", "run-2", "run-4"));
  EXPECT_EQ(2 * std::stoi(read_column("rows")[0]), 3 * std::stoi(read_column("rows")[2]));

  const json report = json::parse(read_file(sandbox / "out/run-3/report.json"));
  int64_t worst_ms = 0;
  for (const json& output : report["outputs"]) worst_ms = std::max<int64_t>(worst_ms, output["response_ms"]["max"]);
  EXPECT_EQ(read_column("worst_ms")[1], std::to_string(worst_ms));
  EXPECT_NEAR(std::stod(read_column("seconds")[1]), report["seconds"], 0.001);
  EXPECT_EQ(read_summary()["points"][0]["runs"][1]["minutes"].size(), 3);
  EXPECT_EQ(json::parse(read_file(sandbox / "out/run-3/verdict.json"))["queries"], json({0, 1, 2, 3, 4}));
  EXPECT_FALSE(fs::exists(sandbox / "out/run-3/tolls.csv"));
}

TEST_F(Sweep, ComparesTopologiesAndValidatesTheirOutputs) {
  const ProcessResult process =
      sweep({get_deploy_path("linear-road-sql.yaml"), get_deploy_path("linear-road-naive.yaml"), input, "--repeat=1",
             "--keep-answers"});
  ASSERT_EQ(process.status, 0) << process.err;
  EXPECT_THAT(read_column("result"), ElementsAre("passed", "passed"));
  EXPECT_EQ(read_answers_in(sandbox / "out/run-1"), normalize_answers(read_file(find_case("charging")->expected)));
}

TEST_F(Sweep, ContinuesAfterFailedWrongAndLateRuns) {
  // With two workers this topology's tolls are wrong, since it separates a vehicle's reports.
  sandbox.write("faulty.yaml", R"(
params: {workers: , deadline: 5s, rows: auto}
plugins: [linearroad]
stages:
  events: {read: "generate:xways=1,minutes=5", schema: lr.events, window_rows: "${rows}"}
  by_position: {split: events, route: hash(pos)}
  roads: {map: by_position, nodes: "${workers}", function: lr.expressways}
  tolls: {merge: roads.tolls, write: tolls.csv, deadline: "${deadline}"}
)");
  EXPECT_EQ(sweep({"faulty.yaml", "--vary=workers=many,2,1", "--repeat=1"}).status, 1);
  EXPECT_THAT(read_column("result"), ElementsAre("failed", "wrong", "passed"));
  EXPECT_THAT(read_column("cause")[0], HasSubstr("workers=many"));
  EXPECT_TRUE(fs::exists(sandbox / "out/run-2/tolls.csv"));

  fs::remove_all(sandbox / "out");
  EXPECT_EQ(sweep({"faulty.yaml", "workers=1", "deadline=1ms", "rows=1", "--repeat=1"}).status, 0);
  EXPECT_THAT(read_column("result"), ElementsAre("late"));
  EXPECT_THAT(read_column("validated"), ElementsAre("true"));
}

TEST_F(Sweep, ReportsUnvalidatedRunAsUnjudged) {
  EXPECT_EQ(sweep({get_deploy_path(), input, "--no-validate", "--repeat=1"}).status, 0);
  EXPECT_THAT(read_column("result"), ElementsAre("unjudged"));

  fs::remove_all(sandbox / "out");
  sandbox.write("trades.csv", "time,symbol,price,size\n2027-01-01 09:00:00,A,1.50,3\n");
  EXPECT_EQ(sweep({BRAID_SOURCE_DIR "/examples/market/means.yaml", "input=trades.csv", "--repeat=1"}).status, 0);
  EXPECT_THAT(read_column("result"), ElementsAre("unjudged"));
  EXPECT_FALSE(fs::exists(sandbox / "out/run-1/means.csv"));
}

TEST_F(Sweep, StopsRunAtTimeout) {
  EXPECT_EQ(sweep({get_deploy_path(), input, "--vary=pace=0.01,0", "--timeout=3", "--repeat=1"}).status, 1);
  EXPECT_THAT(read_column("result"), ElementsAre("failed", "passed"));
  EXPECT_EQ(read_column("cause")[0], "the run exceeded --timeout of 3 s");
  EXPECT_FALSE(fs::exists(sandbox / "out/run-1/checkpoints"));
}

TEST_F(Sweep, ReportsRecoveryFromWorkerCrash) {
  const auto running =
      sandbox.start(make_command({get_deploy_path(), "input=generate:xways=1,minutes=3", "pace=60", "--repeat=1"}));
  const fs::path tolls = sandbox / "out/run-1/tolls.csv";
  ASSERT_TRUE(wait_until([&] { return fs::exists(tolls) && fs::file_size(tolls) > 0; }));
  for (const pid_t process : sandbox.processes()) {
    std::error_code ignored;
    if (fs::read_symlink("/proc/" + std::to_string(process) + "/exe", ignored).filename() != "braid-worker") continue;
    kill(process, SIGKILL);
    break;
  }
  EXPECT_EQ(running->finish().status, 0);
  EXPECT_THAT(read_column("validated"), ElementsAre("true"));
  EXPECT_THAT(read_column("cause")[0], HasSubstr("the run time includes a recovery: roads."));
}

TEST_F(Sweep, KeepsMeasurementsAfterSigint) {
  const auto running = sandbox.start(make_command({get_deploy_path(), input, "--vary=pace=0,0.01"}));
  ASSERT_TRUE(wait_until([&] { return fs::exists(sandbox / "out/run-2/report.json"); }));
  EXPECT_THAT(read_column("result"), ElementsAre("passed"));
  running->process().signal(SIGINT);
  const ProcessResult process = running->finish();
  EXPECT_EQ(process.status, 1);
  EXPECT_THAT(process.out, ContainsRegex("\n0 +1 passed .*\n0.01 +none "));
  EXPECT_EQ(read_summary()["status"], "interrupted");
  EXPECT_TRUE(wait_until([&] { return sandbox.processes().empty(); }, 5000));
}

TEST_F(Sweep, RejectsInvalidArgumentsBeforeWritingFiles) {
  const ProcessResult misspelled = sweep({get_deploy_path(), input, "--vary=wokers=1,2"});
  EXPECT_EQ(misspelled.status, 2);
  EXPECT_THAT(misspelled.err, HasSubstr("did you mean \"workers\""));
  EXPECT_EQ(sweep({get_deploy_path(), input, "--repeat=0"}).status, 2);
  EXPECT_EQ(sweep({get_deploy_path(), input, "--vary", "workers=1", "2"}).status, 2);
  ASSERT_FALSE(fs::exists(sandbox / "out"));

  fs::create_directory(sandbox / "out");
  sandbox.write("out/sweep.csv", "mine");
  EXPECT_EQ(sweep({get_deploy_path(), input}).status, 2);
  EXPECT_EQ(read_file(sandbox / "out/sweep.csv"), "mine");
}

TEST_F(Sweep, RendersPageAndEscapesUserValues) {
  if (sandbox.run({"chromium", "--version"}).status != 0) GTEST_SKIP() << "chromium is not installed";
  ASSERT_EQ(sweep({get_deploy_path(), input, "--vary=workers=1,</script><u>", "--repeat=1"}).status, 1);
  EXPECT_THAT(sandbox.render_page("out/sweep.html"),
              AllOf(HasSubstr(">Sweep of workers</h1>"), ContainsRegex("<canvas [^>]*time against workers[^>]*width="),
                    ContainsRegex("<canvas [^>]*Worst response in each minute[^>]*width="),
                    HasSubstr("<th>by_xway</th>"), HasSubstr("href=\"run-1/report.html\""), HasSubstr("<dt>command"),
                    HasSubstr("workers=&lt;/script&gt;&lt;u&gt;"), Not(HasSubstr("<u>"))));
}

}  // namespace
}  // namespace braid::test
