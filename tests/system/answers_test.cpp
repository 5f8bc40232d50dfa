#include <absl/strings/str_replace.h>

#include <format>
#include <map>

#include "tests/system/runs.h"

namespace braid::test {
namespace {

class EveryCase : public Runs, public testing::WithParamInterface<std::string> {};

// Together these plans cover each node count and batch size. The simulation tests every combination.
TEST_P(EveryCase, ProducesExpectedAnswers) {
  const std::optional<Case> files = find_case(GetParam());
  if (!files) GTEST_SKIP() << "BRAID_MITSIM_CASE does not name this case's directory";
  const bool large = std::filesystem::file_size(files->input) > 100'000;
  for (const Arguments& plan :
       {Arguments{"splitters=1", "workers=1", "dbnodes=1", large ? "window_rows=500" : "window_rows=1"},
        Arguments{"splitters=3", "workers=9", "dbnodes=2", "window_rows=7"},
        Arguments{"splitters=1", "workers=2", "dbnodes=2"}}) {
    const ProcessResult run = sandbox.run(make_run_command(get_parameters(*files) + plan + Arguments{"--overwrite"}));
    ASSERT_EQ(run.status, 0) << run.err;
    EXPECT_EQ(read_answers(), read_expected(*files)) << testing::PrintToString(plan);
  }
}

INSTANTIATE_TEST_SUITE_P(Cases, EveryCase, testing::ValuesIn(list_case_names()),
                         [](const auto& test) { return test.param; });

using Answers = Runs;

TEST_F(Answers, AreIdenticalForAllCsvDialectsAndCompressions) {
  const std::string clean = read_file(charging.input);
  const std::string quoted = "\"" + absl::StrReplaceAll(clean, {{",", "\",\""}, {"\n", "\"\n\""}});
  const std::map<std::string, std::string> variants{
      {"crlf", absl::StrReplaceAll(clean, {{"\n", "\r\n"}})},
      {"byte-order mark", "\xEF\xBB\xBF" + clean},
      {"blank rows", absl::StrReplaceAll(clean, {{"\n", "\n\n,,,,,,,,,,,,,,\n"}})},
      {"header", "Cars\nType,Time,VID,Spd,XWay,Lane,Dir,Seg,Pos,QID,Sinit,Send,DOW,TOD,Day\n" + clean},
      {"spaces", absl::StrReplaceAll(clean, {{",", " , "}})},
      {"quotes", quoted.substr(0, quoted.size() - 1)},
      {"tabs", absl::StrReplaceAll(clean, {{",", "\t"}})},
      {"semicolons", absl::StrReplaceAll(clean, {{",", ";"}})},
      {"no final newline", clean.substr(0, clean.size() - 1)},
      {"gzip", sandbox.run({"gzip"}, clean).out},
      {"zstd", sandbox.run({"zstd"}, clean).out},
      {"xz", sandbox.run({"xz"}, clean).out}};
  for (const auto& [name, contents] : variants) {
    const ProcessResult run = sandbox.run(make_run_command({"input=" + sandbox.write(name + ".csv", contents)}, name));
    EXPECT_EQ(run.status, 0) << name << ": " << run.err;
    EXPECT_EQ(read_answers(name), read_expected(charging)) << name;
  }
}

TEST_F(Answers, ReadsStandardInput) {
  const ProcessResult run = sandbox.run(make_run_command({"input=-"}), read_file(charging.input));
  EXPECT_EQ(run.status, 0) << run.err;
  EXPECT_EQ(read_answers(), read_expected(charging));
}

TEST_F(Answers, ReadsTerminal) {
  const std::string command = std::format("braid run '{}' input=- --out out", get_deploy_path());
  const std::unique_ptr<Command> terminal = sandbox.start({"script", "--return", "--command", command, "/dev/null"});
  terminal->feed(read_file(charging.input));
  EXPECT_TRUE(wait_until([&] { return terminal->out().find(": 275 rows in") != std::string::npos; })) << "no progress";
  terminal->feed("\x04");
  EXPECT_EQ(terminal->finish().status, 0) << terminal->out();
  EXPECT_EQ(read_answers(), read_expected(charging));
}

TEST_F(Answers, ReadsProcessSubstitution) {
  const ProcessResult run =
      sandbox.run({"bash", "-c", R"(braid run "$0" input=<(cat "$1") --out out)", get_deploy_path(), charging.input});
  EXPECT_EQ(run.status, 0) << run.err;
  EXPECT_EQ(read_answers(), read_expected(charging));
}

TEST_F(Answers, CompletesWithEmptyFilesOnEmptyInput) {
  ASSERT_EQ(sandbox.run(make_run_command({"input=" + sandbox.write("empty.csv", "")})).status, 0);
  EXPECT_EQ(read_report()["status"], "complete");
  EXPECT_EQ(read_report()["rows_in"], 0);
  for (const char* file : {"tolls.csv", "accidents.csv", "balances.csv"}) {
    EXPECT_EQ(std::filesystem::file_size(sandbox / "out" / file), 0);
  }
}

TEST_F(Answers, SkipsRequestsAndStoresNothingWithoutHistory) {
  const ProcessResult run = sandbox.run(make_run_command({"input=" + with_history.input}));
  EXPECT_THAT(run.err, HasSubstr("skipped expenditure requests: 10"));
  EXPECT_FALSE(std::filesystem::exists(sandbox / "cache"));
}

TEST_F(Answers, ConcurrentRunsShareHistory) {
  const std::unique_ptr<Command> first = sandbox.start(make_run_command(get_parameters(with_history), "first"));
  const std::unique_ptr<Command> second = sandbox.start(make_run_command(get_parameters(with_history), "second"));
  EXPECT_EQ(first->finish().status, 0) << first->err();
  EXPECT_EQ(second->finish().status, 0) << second->err();
  EXPECT_EQ(read_answers("first"), read_expected(with_history));
  EXPECT_EQ(read_answers("second"), read_expected(with_history));
}

TEST_F(Answers, ReportsParametersAndResults) {
  const ProcessResult run = sandbox.run(make_run_command(get_parameters(with_history) + Arguments{"multiply=2"}));
  ASSERT_EQ(run.status, 0) << run.err;
  nlohmann::json json = read_report();
  EXPECT_EQ(json["status"], "complete");
  EXPECT_EQ(json["rows_in"], 20);
  EXPECT_EQ(json["multiply"], 2);
  EXPECT_EQ(json["parameters"]["input"], with_history.input);
  EXPECT_EQ(json["inputs"][0]["bytes"], std::filesystem::file_size(with_history.input));
  EXPECT_EQ(json["outputs"]["expenditures"]["rows"], 14);
  EXPECT_EQ(json["outputs"]["expenditures"]["minutes"][0]["rows"], 14);
  EXPECT_EQ(json["outputs"]["expenditures"]["deadline_ms"], 10'000);
  EXPECT_EQ(json["counters"]["unmatched_requests"], 6);
  EXPECT_THAT(run.err, HasSubstr("unmatched requests: 6"));
  EXPECT_FALSE(json["facts"].empty());
  EXPECT_EQ(json["nodes"].size(), json["plan"]["nodes"].size());
  EXPECT_GT(json["nodes"][0]["peak_rss_bytes"], 1'000'000);
  EXPECT_THAT(sandbox.run({"braid", "--version"}).out, HasSubstr(json["commit"].get<std::string>()));
  EXPECT_THAT(read_file(sandbox / "out/minutes.csv"), HasSubstr("\nexpenditures,0,14,0,"));
}

TEST_F(Answers, ReportsDigestOfUnstoredOutput) {
  ASSERT_EQ(sandbox.run(make_run_command({"input=" + charging.input, "store=none", "workers=1"}, "one")).status, 0);
  ASSERT_EQ(sandbox.run(make_run_command({"input=" + charging.input, "store=none", "window_rows=7"}, "two")).status, 0);
  EXPECT_THAT(read_answers("one"), IsEmpty());
  EXPECT_FALSE(read_report("one")["outputs"]["tolls"]["unstored"].empty());
  EXPECT_EQ(read_report("one")["outputs"]["tolls"]["unstored"], read_report("two")["outputs"]["tolls"]["unstored"]);
}

}  // namespace
}  // namespace braid::test
