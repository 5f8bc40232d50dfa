#include <absl/strings/str_replace.h>
#include <gmock/gmock.h>

#include <format>

#include "tests/coordinator/planning.h"

namespace braid::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// Whatever follows begins on line 5.
constexpr std::string_view topology_prefix = R"(stages:
  events: {read: "-", schema: lr.events}
  parts: {split: events, route: lr.xway}
  roads: {map: parts, function: lr.expressways}
)";

TEST(Topology, RejectsInvalidSettingsWithSourceLocation) {
  const std::vector<std::pair<std::string, std::string>> error_cases{
      {"  a: {merge: roads.tolls, wirte: a.csv}", R"(5:27: unknown key "wirte"; did you mean "write"?)"},
      {"  a: {marge: roads.tolls}", R"(5:7: unknown key "marge"; did you mean "merge"?)"},
      {"  a: {write: a.csv}", "5:3: the stage a needs one of the keys read, split"},
      {"  a: {merge: roads.tolls, merge: events}", R"(5:27: the key "merge" is repeated)"},
      {"  roads: {merge: events}", R"(5:3: the key "roads" is repeated)"},
      {"  a: {merge: road.tolls}", R"(5:14: unknown stage "road"; did you mean "roads"?)"},
      {"  a: {merge: roads.toll}", R"(5:14: unknown output "roads.toll"; did you mean "roads.tolls"?)"},
      {"  a: {merge: b}\n  b: {merge: a}", "6:14: the stages form a cycle: a <- b <- a"},
      {"  a: {merge: a}", "5:14: the stages form a cycle"},
      {"  a: {map: parts, function: lr.expresways}", R"(5:29: unknown map function "lr.expresways"; did you mean)"},
      {"  a: {map: parts}", R"(5:3: "function" is required)"},
      {"  a: {zip: roads.tolls, combine: lr.sum_balance}",
       "5:34: lr.sum_balance takes rows of lr.balances, but roads.tolls gives lr.tolls"},
      {"  a: {call: roads.tolls}", "5:13: a call stage cannot follow a map stage"},
      {"  a: {map: events, function: lr.expressways, nodes: 2}", "5:53: several workers need a split"},
      {"  a: {split: roads.tolls, route: hash(vid)}\n  b: {select: a, columns: vid, nodes: per_key}",
       "6:39: per_key counts the input's keys"},
      {"  a: {read: 'x*', schema: lr.events}", "5:13: no file matches"},
      {"  a: {merge: events, write: a.csv}\n  b: {merge: a}", "6:14: a writes a file, so no stage can follow it"},
      {"  a: {merge: events, write: a.csv}\n  b: {merge: events, write: a.txt}", "6:29: a already writes a.csv"},
      {"  a: {merge: events, write: ../a.csv}", "5:29: write is \"../a.csv\"; it must be the name of a file"},
      {"  a: {merge: events, write: report.json}", "5:29: Braid keeps the name"},
      {"  a: {merge: events, write: a.csv, deadline: 5}", "5:46: deadline is \"5\"; it must be a time with its unit"},
      {"  a/b: {merge: events}", R"(5:3: "a/b" cannot be a name)"},
      {"  a: {merge: \"${x}\"}", R"(5:14: unknown parameter "x")"},
      {"  a: [merge]", "5:6: a is a list; it must be a map"},
      {"  a: {query: roads.expenditure_requests, function: lr.expenditure, database: d}", "5:78: unknown database"},
      {"plugin: [a]", R"(5:1: unknown key "plugin"; did you mean "plugins"?)"},
      {"databases: {roads: {}}", "5:13: a stage is called roads too"},
      {"params: &a {b: *a}", "nested more than"},
      {"\ta: {merge: events}", "5:1: this line is indented with a tab"},
      {"  a:\n  \tmerge: events", "6:3: this line is indented with a tab"},
      {"  a:\u00a0{merge: events}", "5:5: this is a no-break space"},
      {"\u00a0 a: {merge: events}", "5:1: this is a no-break space"},
      {"  a: {merge: events, write: \u201ca.csv\u201d}", "5:29: this is a typographic quote"},
      {"\x04  a: {merge: events}", "5:1: this is the control character 0x04"},
      {"  a: {merge: events, write: caf\xe9.csv}", "5:29: this value is not UTF-8"},
      {"  a: {merge: events, write: a.csv\u00a0}", "5:29: this value begins or ends with a no-break space"},
      {"  a: {merge", "this is not valid YAML"},
      {"---\nstages:", "5:1: a second document"}};
  const ScratchDirectory directory;
  for (const auto& [rest, message] : error_cases) {
    const std::string path = directory.write("t.yaml", std::string(topology_prefix) + rest + "\n");
    EXPECT_THAT(get_plan_error(path, {}), testing::AllOf(testing::StartsWith(path + ":"), HasSubstr(message))) << rest;
  }
}

TEST(Topology, RejectsNonTopologyAndOversizedFiles) {
  const ScratchDirectory directory;
  EXPECT_THAT(get_plan_error(directory / "none.yaml", {}), HasSubstr("No such file"));
  EXPECT_THAT(get_plan_error(directory.path(), {}), HasSubstr("Is a directory"));
  EXPECT_THAT(get_plan_error(directory.write("empty.yaml", ""), {}), HasSubstr("the file is empty"));
  EXPECT_THAT(get_plan_error(directory.write("comma.yaml", ","), {}),
              HasSubstr("1:1: a second document or a stray comma"));
  EXPECT_THAT(get_plan_error(directory.write("pasted.yaml", "```yaml\nstages:\n```\n"), {}),
              HasSubstr("a Markdown fence"));
  EXPECT_THAT(get_plan_error(directory.write("cars.csv", "0,1,2\n"), {}), HasSubstr("this is not a topology"));
  EXPECT_THAT(get_plan_error(directory.write("big.csv", std::string(2 << 20, '1')), {}), HasSubstr("too large"));
  std::string references;
  std::string stages = "stages:\n";
  for (int i = 0; i < 300; ++i) {
    references += "${a}";
    stages += std::format("  s{}: {{merge: s0}}\n", i);
  }
  const std::string oversized = std::format("params: {{a: {}}}\nstages: x{}", std::string(500'000, 'a'), references);
  EXPECT_THAT(get_plan_error(directory.write("swelling.yaml", oversized), {}), HasSubstr("is over 64 MiB"));
  EXPECT_THAT(get_plan_error(directory.write("long.yaml", stages), {}), HasSubstr("there are over 256 stages"));
}

TEST(Topology, AcceptsAnyLineEndingAndNonIndentingTabs) {
  const ScratchDirectory directory;
  const std::string text = std::string(topology_prefix) + "\t\n\t# [\n  a: {merge: events,\n  \twrite: a.csv}\n";
  for (const char* end : {"\n", "\r\n", "\r"}) {
    const Plan plan = load_plan(directory.write("t.yaml", absl::StrReplaceAll(text, {{"\n", end}})), {});
    EXPECT_EQ(get_writer(plan.nodes.back())->file, "a.csv");
  }
}

TEST(Topology, RejectsUnterminatedQuotes) {
  const ScratchDirectory directory;
  for (const std::string rest :
       {"  a:\n    write: Qa.csv\n    merge: events\n", "  a:\n    write: Qa.csv",
        "  a:\n    write: Qa.csv\n  b:\n    merge: events  # 5Q\n",
        "  a:\n    write: Qa.csv\n  b:\n    write: Qb.csvQ\n", "  a:\n    {a: &b Qa.csv}\n  b: {merge: events}\n"}) {
    for (const char* quote : {"\"", "'"}) {
      for (const char* line_end : {"\n", "\r\n", "\r"}) {
        const std::string text =
            absl::StrReplaceAll("\ufeff" + std::string(topology_prefix) + rest, {{"Q", quote}, {"\n", line_end}});
        EXPECT_THAT(get_plan_error(directory.write("t.yaml", text), {}),
                    HasSubstr("t.yaml:6:12: this quote is not closed"))
            << text;
      }
    }
  }
  for (const auto& [value, file] : {std::pair{"it's.csv", "it's.csv"},
                                    {"'it''s.csv'", "it's.csv"},
                                    {R"("a\".csv")", "a\".csv"},
                                    {"\"a\n      b.csv\"", "a b.csv"},
                                    {"a.csv # \"b", "a.csv"}}) {
    const std::string text = std::format("{}  a:\n    write: {}\n    merge: events\n", topology_prefix, value);
    EXPECT_EQ(get_writer(load_plan(directory.write("t.yaml", text), {}).nodes.back())->file, file);
  }
}

TEST(Topology, AcceptsMixedLineEndingsAndUtf16) {
  const ScratchDirectory directory;
  const std::string text = std::string(topology_prefix) + "# the output\r  a: {merge: events, write: 'a.csv'}\n";
  std::string utf16 = "\xff\xfe";
  for (const char letter : text) utf16 += {letter, '\0'};
  for (const std::string& bytes : {text, utf16}) {
    EXPECT_EQ(load_plan(directory.write("t.yaml", bytes), {}).nodes.back().stage, "a");
  }
}

class Durations : public testing::Test {
 protected:
  std::string write_topology(std::string_view duration) const {
    return directory.write(
        "t.yaml", std::format("{}  a: {{merge: events, write: a.csv, deadline: \"{}\"}}", topology_prefix, duration));
  }

  ScratchDirectory directory;
};

TEST_F(Durations, ParsesCommonSpellings) {
  const std::map<int64_t, Arguments> spellings_by_ms{
      {250, {"250ms", "250 MS", "250msec", "250 milliseconds", ".25s", "250000us"}},
      {30'000, {"30s", "30sec", "30 secs", "30 Seconds", "30S", "0.5min"}},
      {300'000, {"5m", "5min", "5mins", "5 min", "5 minutes", "5MINS", "4min60s"}},
      {5'400'000, {"1.5h", "1h30m", "1H30M", "1h 30min", "1 hour 30 minutes", "1.5hrs"}},
      {7'200'000, {"2hours", "2H", "2hr"}},
      {86'400'000, {"1d", "1day", "1 DAY", "0.5d12h"}},
      {604'800'000, {"7days", "1w", "1 week"}}};
  for (const auto& [expected_ms, spellings] : spellings_by_ms) {
    for (const std::string& spelling : spellings) {
      EXPECT_EQ(get_writer(load_plan(write_topology(spelling), {}).nodes.back())->deadline_ms, expected_ms) << spelling;
    }
  }
}

TEST_F(Durations, RejectsAmbiguousOrMalformedValues) {
  for (const char* spelling : {"5", "1h30", "1 5s", "1,5h", "1.2.3s", "-5s", "5mo", "1month", "1y", "min", "inf",
                               "1e3s", "00:05:00", "5mss", "3661d", "99999999999999999999s", " "}) {
    EXPECT_THAT(get_plan_error(write_topology(spelling), {}), HasSubstr("it must be a time with its unit")) << spelling;
  }
  EXPECT_THAT(get_plan_error(write_topology("1M"), {}), HasSubstr("may mean months"));
}

TEST(Topology, RepartitionsAggregateUnlessKeysDetermineRoute) {
  const ScratchDirectory directory;
  for (const auto& [keys, node_count] : {std::pair{"[xway]", 2}, {"[dir, xway]", 2}, {"[dir]", 3}, {"[]", 3}}) {
    const std::string text = std::format(
        "{}  a: {{aggregate: parts, nodes: 2, by: {}, over: 1m, compute: {{n: count}}}}", topology_prefix, keys);
    const Plan plan = load_plan(directory.write("t.yaml", text), {});
    EXPECT_EQ(std::ranges::count(plan.nodes, "a", &NodePlan::stage), node_count) << keys;
  }
}

TEST(Topology, RequiresZipForPartialBroadcastResults) {
  const ScratchDirectory directory;
  const std::string path = directory.write("t.yaml", R"(params: {workers: 2, output: balances}
stages:
  events: {read: "-", schema: lr.events}
  parts: {split: events, route: lr.xway, broadcast: lr.balance_request}
  roads: {map: parts, nodes: "${workers}", function: lr.expressways}
  copy: {merge: "roads.${output}", write: copy.csv}
)");
  EXPECT_THAT(get_plan_error(path, {}), HasSubstr("{zip: roads.balances, combine: lr.sum_balance}"));
  EXPECT_NO_THROW(load_plan(path, {"workers=1"}));
  EXPECT_NO_THROW(load_plan(path, {"output=tolls"}));
}

TEST(Topology, AcceptsStagesInAnyOrder) {
  const ScratchDirectory directory;
  const Plan plan = load_plan(directory.write("t.yaml", R"(stages:
  copy: {merge: events, write: copy.csv}
  events: {read: "-", schema: lr.events}
)"),
                              {});
  ASSERT_EQ(plan.links.size(), 1);
  EXPECT_EQ(plan.nodes[plan.links[0].from].name, "events.0");
  EXPECT_EQ(plan.nodes[plan.links[0].to].name, "copy.0");
}

TEST(Topology, ResolvesPathsRelativeToTheirSourceWithoutExpansion) {
  const ScratchDirectory directory;
  const std::string sibling_path = directory.write("a.csv", "");
  const std::string special_path = directory.write("${input} #: [x].csv", "");
  const std::string topology = directory.write("t.yaml", R"(params: {input: [a.csv, "-"]}
stages:
  events: {read: "${input}", schema: lr.events}
)");
  const auto inputs = [&](const Arguments& assignments) {
    return std::get<ReaderPlan>(load_plan(topology, assignments).nodes[0].role).inputs;
  };
  EXPECT_THAT(inputs({}), ElementsAre(sibling_path, "-"));
  EXPECT_THAT(inputs({"input=" + special_path}), ElementsAre(special_path));
  EXPECT_THAT(get_plan_error(topology, {"input=a.csv"}),
              HasSubstr((std::filesystem::current_path() / "a.csv").string()));
}

}  // namespace
}  // namespace braid::test
