#include <csignal>
#include <thread>

#include "tests/system/runs.h"

// Tests of the validator and the report page on real runs.
namespace braid::test {
namespace {

using namespace std::chrono_literals;
using nlohmann::json;
using testing::Not;

class Verdicts : public Runs {
 protected:
  ProcessResult validate(const Arguments& arguments) {
    return sandbox.run(Arguments{"braid", "lr", "validate"} + arguments);
  }
  void change_report(const std::function<void(json&)>& change) {
    json changed = read_report();
    change(changed);
    sandbox.write("out/report.json", changed.dump());
  }
};

// A paced run is stalled for longer than the deadline, between the rows of minute 0 and those of minute 1.
class SlowedNode : public Verdicts, public testing::WithParamInterface<std::string> {};
INSTANTIATE_TEST_SUITE_P(Verdicts, SlowedNode, testing::Values("events", "roads"),
                         [](const auto& info) { return info.param; });

TEST_P(SlowedNode, ReportsLatenessInEmitReportAndVerdict) {
  const std::string early = "0,59,1,30,0,1,0,5,26400,0,0,0,0,0,0\n";
  const std::string delayed = "0,60,2,30,0,1,0,5,26400,0,0,0,0,0,0\n2,60,2,0,0,0,0,0,0,7,0,0,0,0,0\n";
  const std::unique_ptr<Command> run = start_live({"pace=1"});
  const pid_t slowed = get_node_pid(GetParam() + ".0");
  run->feed(early);
  ASSERT_TRUE(wait_until([&] { return !read_file(sandbox / "out/tolls.csv").empty(); }));
  kill(slowed, SIGSTOP);
  run->feed(delayed);
  std::this_thread::sleep_for(6500ms);
  kill(slowed, SIGCONT);
  run->close_input();
  const ProcessResult finished = run->finish();
  EXPECT_EQ(finished.status, 0);
  EXPECT_THAT(finished.err, HasSubstr("2 answers missed their deadline"));

  const std::string toll = split_lines(read_file(sandbox / "out/tolls.csv")).at(1);
  ASSERT_THAT(toll, testing::StartsWith("0,2,60,"));
  const int64_t response_ms = std::llround(std::stod(toll.substr(7)) * 1000) - 60'000;
  EXPECT_GE(response_ms, 5500);
  EXPECT_EQ(read_report()["outputs"]["tolls"]["late"], 1);
  EXPECT_EQ(read_report()["outputs"]["tolls"]["response_ms"]["max"], response_ms);

  const std::string input = sandbox.write("input.csv", early + delayed);
  const ProcessResult validation = validate({"--input", input, "out", "--json", "-", "--csv", "judged.csv"});
  EXPECT_EQ(validation.status, 1);
  EXPECT_THAT(validation.err, HasSubstr("FAIL: correct; late"));
  const json validation_result = json::parse(validation.out);
  EXPECT_EQ(validation_result["outputs"]["tolls"]["late"], 1);
  EXPECT_EQ(validation_result["outputs"]["balances"]["late"], 1);
  EXPECT_EQ(read_file(sandbox / "judged.csv"), read_file(sandbox / "out/minutes.csv"));
}

TEST_F(Verdicts, ValidatesStrictlyWithRunSettingsForAnyPathForm) {
  ASSERT_EQ(sandbox.run(make_run_command({"input=" + charging.input, "multiply=3"})).status, 0);
  Arguments every_entry;
  for (const auto& entry : std::filesystem::directory_iterator(sandbox / "out")) every_entry.push_back(entry.path());
  for (const Arguments& answers : {Arguments{"out"}, Arguments{"out/"}, every_entry}) {
    const ProcessResult validation = validate(Arguments{"--input", charging.input} + answers);
    EXPECT_EQ(validation.status, 0) << validation.err;
    EXPECT_THAT(validation.out, testing::AllOf(HasSubstr("strict rules"), HasSubstr("multiplied by 3")));
  }
  EXPECT_THAT(validate({"--input", with_history.input, "out"}).out, HasSubstr("The run read another input"));

  change_report([](json& changed) { changed["status"] = "stopped"; });
  const ProcessResult validation = validate({"--input", charging.input, "out"});
  EXPECT_EQ(validation.status, 1);
  EXPECT_THAT(validation.out, HasSubstr("FAIL: the run is stopped"));
}

TEST_F(Verdicts, ValidatesUnstoredAnswersFromReport) {
  ASSERT_EQ(sandbox.run(make_run_command({"input=" + charging.input, "multiply=5", "store=none"})).status, 0);
  const Arguments arguments{"--input", charging.input, "out"};
  EXPECT_EQ(validate(arguments).status, 0);

  change_report([](json& changed) { changed["outputs"]["balances"]["minutes"][0]["late"] = 1; });
  EXPECT_THAT(validate(arguments).out, HasSubstr("FAIL: correct; late"));
  change_report([](json& changed) { changed["outputs"]["tolls"]["unstored"][0]["digest"] = "0123456789abcdef"; });
  EXPECT_THAT(validate(arguments).out, HasSubstr("tolls: the digest differs"));
  change_report([](json& changed) { changed["outputs"]["tolls"]["unstored"].erase(0); });
  EXPECT_THAT(validate(arguments).out, HasSubstr(" missing\n"));
}

class ReportPage : public Runs {
 protected:
  void SetUp() override {
    if (sandbox.run({"chromium", "--version"}).status != 0) GTEST_SKIP() << "chromium is not installed";
  }
};

TEST_F(ReportPage, RendersCompleteRunAndEscapesUserNames) {
  std::filesystem::create_directory(sandbox / "<");
  const std::string input = sandbox.write("</script><u>cars.csv", read_file(charging.input));
  ASSERT_EQ(sandbox.run(make_run_command({"input=" + input})).status, 0);
  const std::string page = sandbox.render_page("out/report.html");
  EXPECT_THAT(page, HasSubstr(">Complete, and every answer met its deadline</h1>"));
  EXPECT_THAT(page, testing::ContainsRegex("<canvas [^>]*Response times of tolls[^>]*width="));
  EXPECT_THAT(page, HasSubstr("<title>roads.0: busy "));
  EXPECT_THAT(page, HasSubstr("&lt;/script&gt;&lt;u&gt;cars.csv"));
  EXPECT_THAT(page, Not(HasSubstr("<u>")));
}

TEST_F(ReportPage, ShowsFailureCause) {
  ASSERT_EQ(
      sandbox.run(make_run_command({"input=" + sandbox.write("cars.csv", "0,0,1,30,0,7,0,5,0,0,0,0,0,0,0\n")})).status,
      1);
  EXPECT_THAT(sandbox.render_page("out/report.html"),
              testing::AllOf(HasSubstr(">The run failed</h1>"), HasSubstr("Lane is 7"), HasSubstr("<dt>command")));
}

}  // namespace
}  // namespace braid::test
