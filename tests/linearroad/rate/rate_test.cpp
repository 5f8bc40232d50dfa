#include <gmock/gmock.h>

#include <format>
#include <nlohmann/json.hpp>
#include <set>

#include "linearroad/rate/rating.h"
#include "tests/support/sandbox.h"

namespace braid::test {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;
using testing::HasSubstr;
using testing::StartsWith;

// An engine whose costs are known exactly.
class Search : public testing::Test {
 protected:
  lr::Limit find_lowest_limit(bool histories_optional = true) {
    lr::Search search(resource_limits, 4, histories_optional);
    search.explore([&](lr::Probe& probe) {
      const double xways = probe.xways;
      const double stored = probe.with_histories ? xways : 0;
      probe.peak_seconds = 0.002 * xways + 0.004 * stored;
      probe.fast_forward_seconds = 0.002 * xways;
      probe.load_seconds = 1 + 0.5 * stored;
      probe.seconds = probe.load_seconds + probe.fast_forward_seconds + probe.peak_seconds;
      probe.memory_bytes = 2e8 + 2e6 * xways;
      probe.history_bytes = 1e7 * stored;
      return true;
    });
    probes = search.get_probes();
    return search.get_limits().front();
  }

  void expect_limit(const std::string& name, double xways) {
    const lr::Limit limit = find_lowest_limit();
    EXPECT_EQ(limit.name, name);
    EXPECT_NEAR(limit.xways, xways, 1);
    EXPECT_LE(probes.back().xways, xways + 1);
  }

  lr::ResourceLimits resource_limits{.max_xways = 65536,
                                     .max_xways_by_ids = 30000,
                                     .peak_seconds = 48,
                                     .prepare_seconds = 1e6,
                                     .memory_bytes = 1e12,
                                     .disk_bytes = 1e12,
                                     .fast_forward_peaks = 100,
                                     .extra_memory_per_xway = 1e6};
  std::vector<lr::Probe> probes;
};

TEST_F(Search, FindsEachLimitWithoutProbingPastIt) {
  expect_limit("time", 8000);  // with the cost of the histories, which the last probes leave out
  resource_limits.prepare_seconds = 3501;
  expect_limit("preparation", 5000);
  resource_limits.memory_bytes = 2e8 + 3e6 * 700;
  expect_limit("memory", 700);
  resource_limits.disk_bytes = 4e8;
  expect_limit("disk", 40);
  resource_limits.max_xways = 3;
  expect_limit("max", 3);
}

TEST_F(Search, StopsLoadingSlowHistories) {
  find_lowest_limit();
  for (const lr::Probe& probe : probes) EXPECT_EQ(probe.with_histories, probe.xways <= 64);
  EXPECT_EQ(probes.back().xways, 4096);
  find_lowest_limit(false);
  EXPECT_EQ(probes.back().xways, 64);
}

TEST(RoundRoads, RoundsToCopiesOrHalfExpressways) {
  EXPECT_EQ(lr::round_roads(1100, 2), 2 * 1024);
  EXPECT_EQ(lr::round_roads(15.9, 2), 2 * 15);
  EXPECT_EQ(lr::round_roads(0.75, 2), 1);
  EXPECT_EQ(lr::round_roads(0.4, 2), 0);
  EXPECT_EQ(lr::round_roads(11, 6), 2 * 9);
  EXPECT_EQ(lr::round_roads(2.6, 6), 5);
}

TEST(Bracket, StepsDownUntilPassThenBisects) {
  const auto get_attempts = [](uint32_t roads, uint32_t capacity, uint32_t min_roads) {
    std::vector<uint32_t> all;
    lr::Bracket bracket;
    for (std::optional next = roads; next; next = bracket.next(min_roads, 2)) {
      (*next <= capacity ? bracket.passed : bracket.failed) = all.emplace_back(*next);
    }
    return all;
  };
  EXPECT_THAT(get_attempts(2048, 1950, 1), testing::ElementsAre(2048, 1536, 1792, 1920));
  EXPECT_THAT(get_attempts(2048, 1300, 1), testing::ElementsAre(2048, 1536, 1152, 1280, 1408));
  EXPECT_THAT(get_attempts(2048, 2048, 1), testing::ElementsAre(2048));
  EXPECT_THAT(get_attempts(2048, 100, 1800), testing::ElementsAre(2048, 1800));
  EXPECT_THAT(get_attempts(4, 0, 1), testing::ElementsAre(4, 2, 1));
}

TEST(Rating, ReportsHighestPassedAttempt) {
  using enum lr::Attempt::Result;
  const lr::Rating rating{.attempts = {{.xways = 32, .result = late},
                                       {.xways = 24, .result = passed},
                                       {.xways = 28, .result = passed},
                                       {.xways = 30, .result = memory},
                                       {.xways = 29, .result = failed}}};
  const json result = lr::rating_to_json(rating, {});
  EXPECT_EQ(result["rating"], 28);
  EXPECT_EQ(result["limit"]["name"], "memory");
  EXPECT_EQ(result["limit"]["xways"], 30);
}

class Rate : public testing::Test {
 protected:
  static Arguments make_command(const Arguments& arguments) {
    return Arguments{"braid-lr", "rate", "--minutes", "9", "--pace-from", "7", "--out", "out"} + arguments;
  }
  ProcessResult rate(const Arguments& arguments) {
    return sandbox.run(make_command(Arguments{"--pace", "120"} + arguments));
  }

  // Rates a copy of the example, with one change.
  ProcessResult rate_example(const std::string& from, const std::string& to, const Arguments& arguments) {
    std::string program = read_file(BRAID_SOURCE_DIR "/examples/engine.py");
    sandbox.write("engine.py", program.replace(program.find(from), from.size(), to));
    return rate(Arguments{"--engine", "python3 engine.py", "--queries", "0,1,2,3", "--history", "asked"} + arguments);
  }

  json read_rating() { return json::parse(read_file(sandbox / "out/rating.json")); }

  void expect_only_reports_left() {
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(sandbox / "out")) {
      const fs::path& path = entry.path();
      const bool is_report = std::set<fs::path>{".json", ".html", ".log", ".txt"}.contains(path.extension());
      const bool is_trial_directory =
          path.filename().string().starts_with("L-") || path.filename().string().starts_with("probe-");
      EXPECT_TRUE(is_report || is_trial_directory || path.filename() == "minutes.csv" || path.filename() == "logs")
          << path;
    }
    EXPECT_TRUE(wait_until([&] { return sandbox.processes().empty(); }, 5000));
  }

  Sandbox sandbox;
};

TEST_F(Rate, RatesBraidWithAllFiveQueries) {
  const ProcessResult process =
      rate({"--min", "2", "--max", "4", "--distinct", "2", "--history", "asked", "workers=2"});
  ASSERT_EQ(process.status, 0) << process.out << process.err;
  EXPECT_THAT(process.out, HasSubstr("\nNOT A STANDARD RATING"));
  EXPECT_EQ(process.out, read_file(sandbox / "out/rating.txt"));
  EXPECT_EQ(process.err, read_file(sandbox / "out/rate.log"));

  const json result = read_rating();
  EXPECT_EQ(result["standard"], false);
  EXPECT_EQ(result["probes"].size(), 2);
  const json& run = result["attempts"].back();
  EXPECT_EQ(result["rating"], 2 * run["multiply"].get<int>());
  EXPECT_EQ(run["report"]["parameters"]["workers"], "2");
  EXPECT_TRUE(run["report"]["facts"].contains("mysql_version"));
  for (const json& output : run["verdict"]["outputs"]) EXPECT_GT(output["given"], output["unstored"]) << output;
  EXPECT_EQ(run["verdict"]["outputs"].size(), 5);
  EXPECT_THAT(read_file(sandbox / "out/minutes.csv"), HasSubstr("\ntravel-times,8,"));
  expect_only_reports_left();
}

TEST_F(Rate, ValidatesByDigestWhenDiskSpaceIsLow) {
  const ProcessResult process = rate({"--xways", "64", "--queries", "0,1,2", "--disk", "15MB"});
  ASSERT_EQ(process.status, 0) << process.out << process.err;
  EXPECT_THAT(process.out, HasSubstr(": 0 stored and read back"));
  EXPECT_EQ(read_rating()["limit"]["name"], "stated");
}

TEST_F(Rate, StopsARunBeforeMemoryRunsOut) {
  const ProcessResult process = rate({"--min", "3", "--max", "3", "--queries", "0", "--memory", "1MB"});
  EXPECT_EQ(process.status, 1);
  EXPECT_THAT(process.out, StartsWith("No rating: the run was stopped at "));
  EXPECT_EQ(read_rating()["attempts"][0]["result"], "memory");
  expect_only_reports_left();
}

TEST_F(Rate, KeepsOnlyReportsAfterSigint) {
  const auto running = sandbox.start(make_command({"--xways", "1", "--queries", "0,3"}));
  ASSERT_TRUE(wait_until(
      [&] { return fs::exists(sandbox / "out/L-1/tolls.csv") && fs::file_size(sandbox / "out/L-1/tolls.csv") > 0; }));
  running->process().signal(SIGINT);
  EXPECT_THAT(running->finish().out, StartsWith("No rating: interrupted"));
  EXPECT_TRUE(read_rating()["rating"].is_null());
  expect_only_reports_left();
}

TEST_F(Rate, RatesBraidAsExternalEngine) {
  const ProcessResult process = rate({"--xways", "0.5", "--history", "asked", "--answers", "tcp:0", "--engine",
                                      std::format("BRAID=braid '{}/examples/braid-engine.sh'", BRAID_SOURCE_DIR)});
  EXPECT_THAT(process.out, StartsWith("L = 0.5\n")) << process.err;
  expect_only_reports_left();
}

TEST_F(Rate, RatesTheExampleEngine) {
  const ProcessResult process = rate_example("", "", {"--min", "1", "--max", "2"});
  ASSERT_EQ(process.status, 0) << process.out << process.err;
  EXPECT_GE(read_rating()["rating"], 1);
  EXPECT_THAT(process.out, HasSubstr("python3 engine.py"));
  expect_only_reports_left();
}

TEST_F(Rate, FailsEngineWithLateAnswers) {
  const ProcessResult process = rate_example("        self.time = time\n",
                                             "        self.time = time\n        if time == 500:\n"
                                             "            __import__('time').sleep(5.1)\n",
                                             {"--xways", "1"});
  EXPECT_EQ(process.status, 1);
  EXPECT_THAT(process.out, StartsWith("No rating: answers were late; the slowest took "));
  EXPECT_THAT(process.out, HasSubstr("FAIL: correct; late"));
}

TEST_F(Rate, FailsEngineWithWrongAnswers) {
  const ProcessResult process = rate_example("lav = int(", "lav = round(", {"--max", "8"});
  EXPECT_EQ(process.status, 1);
  EXPECT_THAT(process.out, StartsWith("No rating: the answers were wrong"));
  EXPECT_THAT(process.out, HasSubstr("Lav differs in "));
  const json lav = read_rating()["attempts"][0]["verdict"]["outputs"]["tolls"]["differences"]["Lav"];
  EXPECT_EQ(lav["least"], 1);
  EXPECT_EQ(lav["greatest"], 1);
  EXPECT_EQ(read_rating()["probes"].size(), 1);
}

TEST_F(Rate, RetriesLowerAfterLateRunAndReportsTimeLimit) {
  // Late only in a full run of two expressways, not in a probe.
  const ProcessResult process =
      rate_example("        self.time = time\n",
                   "        self.time = time\n        if time == 500 and 'L-2' in os.environ['LR_SCRATCH']:\n"
                   "            __import__('time').sleep(2.1)\n",
                   {"--max", "2", "--deadline", "2", "--queries", "0", "--settle", "0.3"});
  const json result = read_rating();
  if (result["attempts"][0]["xways"] != 2) GTEST_SKIP() << "this machine is too busy for the probes to allow L = 2";
  EXPECT_THAT(process.out, StartsWith("L = 1\n"));
  EXPECT_EQ(result["limit"]["name"], "time");
  EXPECT_THAT(result["limit"]["reason"], StartsWith("at L = 2, answers were late for --deadline 2"));
}

TEST_F(Rate, RejectsInvalidArgumentsBeforeStarting) {
  for (const Arguments& arguments : std::vector<Arguments>{{"multiply=4"},
                                                           {"1024"},
                                                           {"--min", "8", "--max", "4"},
                                                           {"--xways", "5", "--distinct", "2"},
                                                           {"--xways", "65536"},
                                                           {"--queries", "5"},
                                                           {"--deadline", "6"},
                                                           {"--engine", "cat", "workers=2"}}) {
    EXPECT_EQ(rate(arguments + Arguments{"--disk", "50MB"}).status, 2) << arguments.back();
    ASSERT_FALSE(fs::exists(sandbox / "out")) << arguments.back();
  }
  EXPECT_THAT(rate({"wokers=2", "--queries", "0"}).err, HasSubstr("did you mean \"workers\""));
  EXPECT_THAT(rate({}).err, HasSubstr("out is not empty"));
}

}  // namespace
}  // namespace braid::test
