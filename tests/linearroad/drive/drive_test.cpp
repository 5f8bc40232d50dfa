#include <gmock/gmock.h>
#include <sys/stat.h>

#include <format>
#include <nlohmann/json.hpp>

#include "runtime/os/clock.h"
#include "tests/support/sandbox.h"

namespace braid::test {
namespace {

using nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

const std::string examples = BRAID_SOURCE_DIR "/examples/";

std::string format_balance_request(int time, int vid, int qid) {
  return std::format("2,{},{},-1,-1,-1,-1,-1,-1,{},-1,-1,-1,-1,-1\n", time, vid, qid);
}

// Answers every balance request with 0, after `before` has run, and claims to have taken no time.
std::string make_balance_engine(const std::string& before = ":") {
  return std::format(
      R"(while IFS=, read -r _ time _ _ _ _ _ _ _ qid _; do {}; echo "2,$time,$time,$qid,$time,0"; done)", before);
}

class Drive : public testing::Test {
 protected:
  Drive() {
    sandbox.write("in.csv", format_balance_request(0, 7, 1) + format_balance_request(60, 8, 2) +
                                format_balance_request(62, 9, 3));
  }

  ProcessResult drive(const Arguments& arguments) {
    return sandbox.run(Arguments{"braid-lr", "drive", "in.csv"} + arguments);
  }
  ProcessResult validate() { return sandbox.run({"braid-lr", "validate", "--input", "in.csv", "out"}); }
  json read_report() { return json::parse(read_file(sandbox / "out/report.json")); }

  // Emit minus Time, for each balance.
  std::vector<double> read_response_seconds() {
    std::vector<double> seconds;
    for (const std::string& line : split_lines(read_file(sandbox / "out/balances.csv"))) {
      seconds.push_back(std::stod(line.substr(line.find(',', 2) + 1)) - std::stod(line.substr(2)));
    }
    return seconds;
  }

  Sandbox sandbox;
};

TEST_F(Drive, SendsNoSecondBeforeItsDueTime) {
  const int64_t start_ns = get_steady_time_ns();
  const ProcessResult process = drive({"--pace", "4", "--pace-from", "1"});
  EXPECT_GE(get_seconds_since(start_ns), 0.5);
  EXPECT_EQ(process.out, read_file(sandbox / "in.csv"));
  EXPECT_THAT(process.err, StartsWith("sent 3 rows; "));
}

TEST_F(Drive, MultipliesInputAndHistoriesWithSameStrides) {
  sandbox.write("tolls.csv", "19,3,1,55\n");
  const ProcessResult process = drive({"--pace", "0", "--multiply", "2", "--history", "tolls.csv", "--out", "out"});
  EXPECT_THAT(process.out, StartsWith(format_balance_request(0, 7, 1) + format_balance_request(0, 27, 5)));
  EXPECT_EQ(split_lines(process.out).size(), 6);
  EXPECT_EQ(read_file(sandbox / "out/histories/history.csv"), "19,3,1,55\n39,3,3,55\n");
}

TEST_F(Drive, MeasuresResponseTimeFromDueTime) {
  const ProcessResult process =
      drive({"--pace", "100", "--pace-from", "1", "--engine", make_balance_engine("sleep 0.4"), "--out", "out"});
  ASSERT_EQ(process.status, 0) << process.err;
  EXPECT_THAT(read_response_seconds(), ElementsAre(0, testing::Ge(0.4), testing::Ge(0.78)));
  EXPECT_EQ(read_report()["outputs"]["balances"]["minutes"][0]["rows"], 2);
  EXPECT_THAT(validate().out, HasSubstr("PASS: correct; on time from minute 1 (queries 0,1,2; loose rules"));
}

TEST_F(Drive, ReportsDriverLag) {
  const auto command = sandbox.start({"braid-lr", "drive", "-", "--pace", "1000"});
  command->feed(format_balance_request(0, 1, 1) + format_balance_request(1, 1, 2) + format_balance_request(2, 1, 3));
  ASSERT_TRUE(wait_until([&] { return !command->out().empty(); }));
  const int64_t sent_ns = get_steady_time_ns();
  wait_until([&] { return get_seconds_since(sent_ns) > 0.1; });
  command->feed(format_balance_request(3, 1, 4));
  command->close_input();
  EXPECT_THAT(command->finish().err, HasSubstr("THE DRIVER DID NOT KEEP PACE"));
}

TEST_F(Drive, UsesPortsOnLoopback) {
  sandbox.write(
      "engine.sh",
      std::format("{} </dev/tcp/127.0.0.1/$LR_INPUT_PORT >/dev/tcp/127.0.0.1/$LR_ANSWER_PORT",
                  make_balance_engine(
                      R"sh(grep -c "0100007F:$(printf %04X $LR_ANSWER_PORT) 0*:0* 0A" /proc/net/tcp >listening)sh")));
  const ProcessResult process =
      drive({"--pace", "0", "--to", "tcp:0", "--answers", "tcp:0", "--engine", "bash engine.sh", "--out", "out"});
  ASSERT_EQ(process.status, 0) << process.err;
  EXPECT_EQ(validate().status, 0);
  EXPECT_EQ(read_file(sandbox / "listening"), "1\n");
}

TEST_F(Drive, ReadsAnswersFromNamedPipe) {
  mkfifo((sandbox / "back").c_str(), 0600);
  const std::string pipeline =
      "braid-lr drive in.csv --pace 0 --answers back --out out | " + make_balance_engine() + " >back";
  ASSERT_EQ(sandbox.start({"sh", "-c", pipeline})->finish(20'000).status, 0);
  EXPECT_EQ(validate().status, 0);
}

TEST_F(Drive, ParsesLogPrefixesAndIrregularLineEndings) {
  sandbox.write("said", "starting up\nINFO sink: 2,0,99,0,1,0.0\r\n2,60,0,60,2,0\n2,62,0,62,3,0");
  const ProcessResult process =
      drive({"--pace", "0", "--layout", "walmart", "--engine", "cat >/dev/null; cat said", "--out", "out"});
  ASSERT_EQ(process.status, 0) << process.err;
  EXPECT_EQ(read_report()["counters"]["other_lines"], 1);
  EXPECT_THAT(validate().out, HasSubstr("PASS"));
}

TEST_F(Drive, SuggestsLayoutOptionOnMismatch) {
  const ProcessResult process =
      drive({"--pace", "0", "--engine", "cat >/dev/null; echo 1,60,60,0,5,1,7", "--out", "out"});
  EXPECT_EQ(process.status, 1);
  EXPECT_THAT(process.err, HasSubstr("try --layout walmart"));
}

TEST_F(Drive, ReportsEngineFailureAndTimeout) {
  const ProcessResult crashed = drive({"--engine", "echo out of luck >&2; exit 3", "--out", "out"});
  EXPECT_EQ(crashed.status, 1);
  EXPECT_THAT(crashed.err, HasSubstr("exited with status 3; its log is out/engine.log"));
  EXPECT_EQ(read_file(sandbox / "out/engine.log"), "out of luck\n");
  EXPECT_EQ(read_report()["status"], "failed");

  const ProcessResult hung =
      drive({"--pace-from", "1", "--engine", "sleep 100 | cat", "--timeout", "0.3", "--out", "hung"});
  EXPECT_THAT(hung.err, HasSubstr("has read nothing for 0.3 s"));
  EXPECT_TRUE(wait_until([&] { return sandbox.processes().empty(); }, 5000));
}

TEST_F(Drive, RejectsInvalidArguments) {
  sandbox.write("notes", "mine");
  for (const Arguments& arguments : std::vector<Arguments>{{"--engine", "cat"},
                                                           {"--engine", "cat", "--out", "."},
                                                           {"--to", "7000"},
                                                           {"--to", "tcp:70000"},
                                                           {"--answers", "notes", "--out", "out"},
                                                           {"--pace", "nan"},
                                                           {"--multiply", "2", "--strides", "VID=4000000000"}}) {
    const ProcessResult process = drive(arguments);
    EXPECT_EQ(process.status, 2) << arguments.back() << process.err;
    EXPECT_EQ(process.out, "");
    EXPECT_FALSE(std::filesystem::exists(sandbox / "out"));
  }
}

// librdkafka can run a cluster on loopback inside any of its clients.
TEST_F(Drive, DrivesEngineThroughKafka) {
  ASSERT_EQ(sandbox.run({"braid-lr", "pack", "generate:minutes=2", "--out", "in.csv", "--force"}).status, 0);
  const size_t rows = split_lines(drive({"--pace", "0"}).out).size();
  const auto cluster =
      sandbox.start({"kcat", "-b", "127.0.0.1", "-X", "test.mock.num.brokers=1", "-C", "-t", "rows", "-u"});
  ASSERT_TRUE(wait_until([&] { return cluster->err().find("replaced with ") != std::string::npos; }));
  const std::string notice = split_lines(cluster->err()).front();
  const std::string brokers = notice.substr(notice.rfind(' ') + 1);
  for (const char* topic : {"rows", "answers"})
    ASSERT_EQ(sandbox.run({"kcat", "-b", brokers, "-L", "-t", topic}).status, 0);

  const auto engine = sandbox.start({"sh", "-c",
                                     std::format("kcat -b {0} -C -t rows -o beginning -c {1} -q -u | python3 \"$0\" | "
                                                 "kcat -b {0} -P -t answers",
                                                 brokers, rows),
                                     examples + "engine.py"});
  const std::string bridge = std::format("'{}kafka-bridge.sh' {} rows answers", examples, brokers);
  const ProcessResult process = drive({"--pace", "100", "--timeout", "4", "--engine", bridge, "--out", "out"});
  ASSERT_EQ(process.status, 0) << process.err;
  EXPECT_EQ(engine->finish().status, 0);
  EXPECT_THAT(validate().out, HasSubstr("PASS"));
}

class ExampleEngine : public testing::TestWithParam<std::string> {};

TEST_P(ExampleEngine, ProducesExpectedAnswers) {
  const std::optional<Case> files = find_case(GetParam());
  if (!files) GTEST_SKIP() << "BRAID_MITSIM_CASE is not set";
  Sandbox sandbox;
  const ProcessResult process =
      sandbox.run(Arguments{"braid-lr", "drive", files->input, "--pace", "0", "--out", "out", "--engine",
                            std::format("python3 '{}engine.py'", examples)} +
                  (files->history.empty() ? Arguments{} : Arguments{"--history", files->history}));
  ASSERT_EQ(process.status, 0) << process.err;
  std::vector<std::string> expected = normalize_answers(read_file(files->expected));
  std::erase_if(expected, [](const std::string& answer) { return answer.starts_with("4,"); });
  EXPECT_EQ(read_answers_in(sandbox / "out"), expected);
}

INSTANTIATE_TEST_SUITE_P(Cases, ExampleEngine, testing::ValuesIn(list_case_names()),
                         [](auto& test) { return test.param; });

}  // namespace
}  // namespace braid::test
