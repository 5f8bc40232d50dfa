#include <gmock/gmock.h>

#include <chrono>
#include <format>
#include <random>
#include <ranges>

#include "tests/simulation/declared_run.h"
#include "tests/support/errors.h"

namespace braid::test {
namespace {

using namespace std::chrono;
using testing::ElementsAre;
using testing::HasSubstr;

// `stages` read `in`, and the one called `last` is written to out.csv.
std::string make_topology(std::string_view time_type, std::string_view stages) {
  return std::format(
      "schemas:\n  row: {{time: t, columns: {{t: {}}}}}\nstages:\n"
      "  in: {{read: \"${{input}}\", schema: row, max_jump: any}}\n  out: {{merge: last, write: out.csv}}\n  {}\n",
      time_type, stages);
}

std::string make_count_topology(std::string_view time_type, std::string_view options) {
  return make_topology(time_type, std::format("last: {{aggregate: in, {}, compute: {{n: count}}}}", options));
}

// Returns the starts of consecutive days, weeks or months in seconds, from 2008 until after 2014.
std::vector<int64_t> list_boundaries(std::string_view unit, const time_zone& zone, hours offset) {
  std::vector<int64_t> boundaries;
  for (local_days day{2008y / 1 / 1}; day < local_days{2015y / 1 / 1}; day += days(1)) {
    if ((unit == "w" && weekday(day) != Monday) || (unit == "mo" && year_month_day(day).day() != 1d)) continue;
    boundaries.push_back(zone.to_sys(day + offset, choose::earliest).time_since_epoch().count());
  }
  return boundaries;
}

// In 2011, Sao Paulo changed its clocks at midnight, Lord Howe by 30 minutes, and Apia skipped a day.
TEST(CalendarWindows, MatchReferenceModel) {
  const std::array zones{"UTC",          "America/New_York", "America/Sao_Paulo", "Australia/Lord_Howe",
                         "Asia/Kolkata", "Pacific/Apia"};
  for (uint64_t seed = 0; seed < 54; ++seed) {
    std::mt19937_64 random(seed);
    const char* zone = zones[seed % zones.size()];
    const std::string_view unit = std::array{"d", "w", "mo"}[seed / zones.size() % 3];
    const size_t step_count = 1 + random() % 4;
    const hours offset(random() % 3);
    const std::vector<int64_t> boundaries = list_boundaries(unit, *locate_zone(zone), offset);

    std::string input;
    std::map<size_t, int> counts;
    const int64_t first_time = sys_seconds(sys_days(2011y / 1 / 1)).time_since_epoch().count();
    for (int row = 0; row < 1500; ++row) {
      int64_t time = first_time + static_cast<int64_t>(random() % (uint64_t{400} * 86'400));
      if (row % 2 == 0) time = *std::ranges::upper_bound(boundaries, time) - static_cast<int64_t>(random() % 2);
      input += std::format("{}\n", time);
      const size_t pane = std::ranges::upper_bound(boundaries, time) - boundaries.begin() - 1;
      for (size_t i = 0; i < step_count; ++i) ++counts[pane - i];
    }
    std::vector<std::string> expected{"start,end,n"};
    for (const auto& [window, count] : counts) {
      expected.push_back(std::format("{},{},{}", boundaries[window], boundaries[window + step_count], count));
    }
    std::sort(expected.begin() + 1, expected.end());

    const std::string options = std::format("over: {0}{1}, every: 1{1}, offset: {2}h, time_zone: {3}, lateness: 500d",
                                            step_count, unit, offset.count(), zone);
    ASSERT_EQ(DeclaredRun(make_count_topology("integer", options), input, seed).get_sorted_lines("out.csv"), expected)
        << options;
  }
}

TEST(CalendarWindows, AlignToQuartersYearsAndOffsets) {
  for (const auto& [options, window] : std::vector<std::pair<std::string, std::string>>{
           {"over: 3mo", "1969-04-01T00:00:00Z,1969-07-01T00:00:00Z"},
           {"over: 1 year", "1969-01-01T00:00:00Z,1970-01-01T00:00:00Z"},
           {"over: 7d", "1969-05-15T00:00:00Z,1969-05-22T00:00:00Z"},
           {"over: 1w", "1969-05-19T00:00:00Z,1969-05-26T00:00:00Z"},
           {"over: 1w, offset: 6d", "1969-05-18T00:00:00Z,1969-05-25T00:00:00Z"},
           {"over: 1mo, offset: 24d", "1969-04-25T00:00:00Z,1969-05-25T00:00:00Z"},
           {"over: 1h, time_zone: Asia/Kolkata", "1969-05-20T11:30:00Z,1969-05-20T12:30:00Z"}}) {
    EXPECT_THAT(
        DeclaredRun(make_count_topology("timestamp", options), "1969-05-20 12:00:00\n").get_sorted_lines("out.csv"),
        ElementsAre("start,end,n", window + ",1"))
        << options;
  }
}

TEST(CalendarWindows, SeparateRepeatedHours) {
  const DeclaredRun run(make_count_topology("timestamp", "over: 1h, time_zone: America/New_York"),
                        "2025-11-02T01:30:00-04:00\n2025-11-02T01:30:00-05:00\n");
  EXPECT_THAT(run.get_sorted_lines("out.csv"), ElementsAre("start,end,n", "2025-11-02T05:00:00Z,2025-11-02T06:00:00Z,1",
                                                           "2025-11-02T06:00:00Z,2025-11-02T07:00:00Z,1"));
}

TEST(CalendarWindows, DelayDownstreamAggregateByLongestWindow) {
  std::string input;
  const sys_seconds first_time = sys_days(2025y / 9 / 20);
  for (int row = 0; row < 3000; ++row) input += std::format("{:%F %T}\n", first_time + row * 30min);
  for (const char* length : {"1d", "1mo"}) {
    DeclaredRun run(
        make_topology("timestamp",
                      std::format("first: {{aggregate: in, over: {}, time_zone: Europe/Stockholm, "
                                  "lateness: 0, compute: {{n: count}}}}\n"
                                  "  last: {{aggregate: first, over: 1m, lateness: 0, compute: {{n: sum(n)}}}}",
                                  length)),
        input);
    EXPECT_EQ(run.counters["late_rows"], 0) << length;
    int total = 0;
    for (const std::string& line : run.get_sorted_lines("out.csv") | std::views::drop(1)) {
      total += std::stoi(line.substr(line.rfind(',') + 1));
    }
    EXPECT_EQ(total, 3000) << length;
  }
}

TEST(CalendarWindows, RejectInvalidSettings) {
  for (const auto& [time_type, options, message] : std::vector<std::array<std::string, 3>>{
           {"timestamp", "over: 1d, time_zone: Mars/Olympus", "unknown time zone \"Mars/Olympus\""},
           {"date", "over: 1d, time_zone: Europe/Stockholm", "t is a date, which has no time zone"},
           {"timestamp", "over: 1mo, every: 1d", "over and every must both be in months"},
           {"timestamp", "over: 3mo, every: 2mo", "a time that divides 3mo"},
           {"timestamp", "over: 1.5mo", "a whole number of months"},
           {"timestamp", "over: 0mo", "more than 0"}}) {
    EXPECT_THAT(get_error_message([&] { DeclaredRun(make_count_topology(time_type, options), ""); }),
                HasSubstr(message));
  }
}

}  // namespace
}  // namespace braid::test
