#include "linearroad/generator/generator.h"

#include <gmock/gmock.h>

#include <map>
#include <nlohmann/json.hpp>
#include <set>
#include <unordered_set>

#include "linearroad/datagen/generate.h"
#include "linearroad/datagen/size_estimate.h"
#include "linearroad/generator/rows_of_type.h"
#include "linearroad/validator/expected_answers.h"
#include "proto/error.h"
#include "runtime/connectors/file/open_rows.h"
#include "runtime/formats/csv/formatter.h"
#include "runtime/storage/checksum.h"
#include "tests/support/files.h"

namespace braid::lr {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::Ge;
using testing::HasSubstr;
using testing::Le;
using testing::ThrowsMessage;

template <class Visitor>
void for_each_row(const std::unique_ptr<RowSource>& source, Visitor visitor) {
  while (const auto rows = source->next()) {
    for (size_t row = 0; row < rows->size(); ++row) visitor(*rows, row);
  }
}

template <class Visitor>
void for_each_report(const Scenario& scenario, Visitor visitor) {
  for_each_of_type(scenario, events::position_report, visitor);
}

std::string compute_checksum(const std::string& path, const Schema& schema) {
  Checksum checksum;
  CsvFormatter formatter;
  const auto source = open_rows(path, schema);
  while (const auto rows = source->next()) checksum.add(formatter.format(*rows));
  return checksum.hex();
}

validator::Rows make_source(const GeneratorArguments& arguments, const Schema& schema) {
  return [path = arguments.to_path(), &schema](const auto& take) {
    const auto source = open_rows(path, schema);
    while (const auto rows = source->next()) take(*rows);
  };
}

// The statistics that are published for real traffic.
struct TrafficStatistics {
  explicit TrafficStatistics(const Scenario& scenario) {
    for_each_report(scenario, [&](const Multiarray& rows, size_t row) {
      ++reports;
      ++reports_by_half_minute[rows[events::time][row] / 30];
    });
    validator::compute_answers({make_source({scenario}, events::schema())}, [&](const validator::Answer& answer) {
      alerts += answer.query == validator::accident_query;
      if (answer.query != validator::toll_query) return;
      ++notifications;
      vehicles.insert(answer.id);
      if (answer.time < scenario.get_duration_seconds() / 2) return;
      ++late_notifications;
      late_tolls += answer.values[1] != 0;
    });
  }

  double reports = 0;
  double alerts = 0;
  double notifications = 0;
  double late_notifications = 0;
  double late_tolls = 0;
  std::unordered_set<uint32_t> vehicles;
  std::array<double, 2 * benchmark_minutes> reports_by_half_minute{};
};

auto within_ten_percent_of(double real) { return AllOf(Ge(0.9 * real), Le(1.1 * real)); }

TEST(Generator, MatchesPublishedTrafficStatistics) {
  for (const uint64_t seed : {1, 2027}) {
    SCOPED_TRACE(seed);
    const TrafficStatistics statistics({.seed = seed});
    EXPECT_THAT(statistics.reports, within_ten_percent_of(12e6));
    EXPECT_THAT(statistics.vehicles.size(), AllOf(within_ten_percent_of(135'000), within_ten_percent_of(150'000)));
    EXPECT_THAT(statistics.reports_by_half_minute[5250 / 30] / 30, within_ten_percent_of(1220));
    EXPECT_THAT(statistics.reports_by_half_minute.back() / 30, within_ten_percent_of(1700));
    EXPECT_THAT(statistics.notifications, within_ten_percent_of(2e6));
    EXPECT_THAT(statistics.alerts, AllOf(Ge(28'000 / 2), Le(28'000 * 2)));
    EXPECT_THAT(statistics.late_tolls / statistics.late_notifications, AllOf(Ge(0.3), Le(0.7)));
  }
}

TEST(Generator, ProducesDeterministicRows) {
  static_assert(generator_version == 1, "a new version has new checksums");
  const std::string path = "generate:xways=1.5,minutes=7,seed=3,rows=asked";
  EXPECT_EQ(compute_checksum(path, events::schema()), "349af67e4438bff7");
  EXPECT_EQ(compute_checksum(path, toll_history::schema()), "5ccff016a2296198");
  EXPECT_EQ(compute_checksum(path, segment_history::schema()), "774a259992aa89ca");
  EXPECT_NE(compute_checksum("generate:minutes=1,seed=4", events::schema()),
            compute_checksum("generate:minutes=1,seed=3", events::schema()));
}

TEST(Generator, ProducesContiguousTripsAndReturningVehicles) {
  using namespace events;
  struct Report {
    int time, xway, dir, lane, pos;
  };
  const Scenario scenario{.roads = 3, .minutes = 25};
  std::map<uint32_t, Report> last;
  std::map<std::pair<int, int>, int> reports_by_road;
  int returns = 0;
  for_each_report(scenario, [&](const Multiarray& rows, size_t row) {
    const Report now{rows[time][row], rows[xway][row], rows[dir][row], rows[lane][row], rows[pos][row]};
    ++reports_by_road[{now.xway, now.dir}];
    ASSERT_EQ(rows[seg][row], now.pos / 5280);
    const auto [found, first] = last.try_emplace(rows[vid][row], now);
    const Report before = std::exchange(found->second, now);
    ASSERT_EQ(now.lane == 0, first || before.lane == 4);
    if (now.lane != 0) {
      ASSERT_EQ(std::tuple(now.time, now.xway, now.dir), std::tuple(before.time + 30, before.xway, before.dir));
      ASSERT_GE((now.pos - before.pos) * (now.dir == 0 ? 1 : -1), 0);
    } else if (!first) {
      ++returns;
      ASSERT_NE(now.xway, before.xway);
    }
  });
  EXPECT_GT(returns, 20);
  EXPECT_EQ(last.size(), scenario.count_vehicles());
  EXPECT_EQ(reports_by_road.size(), 3);
  EXPECT_NE((reports_by_road[{0, 0}]), (reports_by_road[{1, 0}]));
  EXPECT_THAT((reports_by_road[{1, 0}]), within_ten_percent_of(reports_by_road[{0, 0}]));
}

TEST(Generator, StopsTwoVehiclesEveryTwentyMinutes) {
  using namespace events;
  std::map<std::tuple<int, int, int>, std::map<uint32_t, int>> stopped;  // report counts, by location and vehicle
  for_each_report({.minutes = 66}, [&](const Multiarray& rows, size_t row) {
    if (rows[speed][row] == 0) ++stopped[{rows[dir][row], rows[lane][row], rows[pos][row]}][rows[vid][row]];
  });
  int complete_accidents = 0;
  for (const auto& [location, vehicles] : stopped) {
    EXPECT_LE(vehicles.size(), 2);
    complete_accidents += std::ranges::count_if(vehicles, [](auto& stop) { return stop.second >= 18; }) == 2;
  }
  EXPECT_EQ(complete_accidents, 3);
}

TEST(Generator, EmitsOneRequestPerHundredReports) {
  std::map<int, double> rows_by_type;
  for_each_row(generate_traffic({.minutes = 60}),
               [&](const Multiarray& rows, size_t row) { ++rows_by_type[rows[events::type][row]]; });
  EXPECT_THAT(rows_by_type[2], within_ten_percent_of(0.005 * rows_by_type[0]));
  EXPECT_THAT(rows_by_type[3], within_ten_percent_of(0.001 * rows_by_type[0]));
  EXPECT_THAT(rows_by_type[4], within_ten_percent_of(0.004 * rows_by_type[0]));
}

TEST(Generator, ProducesSameExpenditureRowsForBothExtents) {
  using Key = std::tuple<uint32_t, int, int>;
  const Scenario scenario{.roads = 5, .minutes = 8};
  std::set<Key> requested;
  for_each_of_type(scenario, events::expenditure_request, [&](const Multiarray& rows, size_t row) {
    requested.emplace(rows[events::vid][row], rows[events::day][row], rows[events::xway][row]);
  });
  const auto answers = [&](Extent extent, uint64_t expected_rows) {
    using namespace toll_history;
    std::map<Key, int64_t> found;
    for_each_row(generate_toll_history(scenario, extent), [&](const Multiarray& rows, size_t row) {
      --expected_rows;
      ASSERT_TRUE((Range{0, 99}).contains(rows[toll][row]));
      if (const Key key{rows[vid][row], rows[day][row], rows[xway][row]}; requested.contains(key)) {
        found[key] = rows[toll][row];
      }
    });
    EXPECT_EQ(expected_rows, 0);
    return found;
  };
  const auto from_full = answers(Extent::full, scenario.count_vehicles() * toll_history_days);
  EXPECT_GT(requested.size(), 50);
  EXPECT_EQ(from_full.size(), requested.size());
  EXPECT_EQ(from_full, answers(Extent::asked, requested.size()));
}

TEST(Generator, ProducesSameTravelTimesForBothExtents) {
  const Scenario scenario{.roads = 3, .minutes = 10};
  const auto answers = [&](Extent extent) {
    std::map<uint32_t, std::array<int64_t, 2>> found;
    validator::compute_answers({.input = make_source({scenario}, events::schema()),
                                .segment_history = make_source({scenario, extent}, segment_history::schema())},
                               [&](const validator::Answer& answer) {
                                 if (answer.query == validator::travel_query) found[answer.id] = answer.values;
                               });
    return found;
  };
  const auto from_full = answers(Extent::full);
  EXPECT_GT(std::ranges::count_if(from_full, [](const auto& answer) { return answer.second[1] > 0; }), 100);
  EXPECT_EQ(from_full, answers(Extent::asked));
}

TEST(Generator, RejectsInvalidArguments) {
  const auto make_opener = [](const std::string& path) { return [path] { open_rows(path, events::schema()); }; };
  EXPECT_THAT(make_opener("generate:xways=0.3"), ThrowsMessage<UsageError>(HasSubstr("a multiple of 0.5")));
  EXPECT_THAT(make_opener("generate:xways=nan"), ThrowsMessage<UsageError>(HasSubstr("a multiple of 0.5")));
  EXPECT_THAT(make_opener("generate:xways=60000"), ThrowsMessage<UsageError>(HasSubstr("run out of ids")));
  EXPECT_THAT(make_opener("generate:minutes=0"), ThrowsMessage<UsageError>(HasSubstr("1 to 1440")));
  EXPECT_THAT(make_opener("generate:sede=1"), ThrowsMessage<UsageError>(HasSubstr("\"sede=1\" is none of")));
  EXPECT_THAT(make_opener("generate:seed=-1"), ThrowsMessage<UsageError>(HasSubstr("\"seed=-1\" is none of")));
}

class GeneratedFiles : public testing::Test {
 protected:
  test::ScratchDirectory directory;
  GenerateOptions options{.scenario = {.minutes = 10}, .segment_history = Extent::asked, .out = directory / "set"};
};

TEST_F(GeneratedFiles, MatchSizeEstimateAndManifest) {
  for (const FileFormat format : {FileFormat::csv, FileFormat::packed}) {
    options.format = format;
    options.force = true;
    generate_files(options);
    const auto manifest = nlohmann::json::parse(test::read_file(options.out / "manifest.json"));
    EXPECT_EQ(manifest["seed"], 1);
    EXPECT_EQ(std::distance(fs::directory_iterator(options.out), {}), 4);

    const auto check = [&](const std::string& stem, const SizeEstimate& estimate, Extent extent) {
      const std::string name = stem + std::string(get_extension(format));
      SCOPED_TRACE(name);
      Checksum checksum;
      checksum.add(test::read_file(options.out / name));
      EXPECT_EQ(manifest["files"][name]["xxh3"], checksum.hex());
      EXPECT_NEAR(estimate.get_bytes(format), fs::file_size(options.out / name), 0.2 * estimate.get_bytes(format));
      EXPECT_EQ(compute_checksum(options.out / name, *estimate.schema),
                compute_checksum(GeneratorArguments{options.scenario, extent}.to_path(), *estimate.schema));
    };
    check("input", estimate_traffic_size(options.scenario), Extent::full);
    check("history", estimate_toll_history_size(options.scenario, Extent::full), Extent::full);
    check("segment-history", estimate_segment_history_size(options.scenario, Extent::asked), Extent::asked);
  }
}

TEST_F(GeneratedFiles, RequireForceToOverwrite) {
  options.out = directory.path();
  const std::string existing_file = directory.write("history.csv", "1,1,0,5\n");
  EXPECT_THAT([&] { generate_files(options); }, ThrowsMessage<UsageError>(HasSubstr("--force")));
  EXPECT_THAT([&] { pack_file({{existing_file}, &toll_history::schema(), existing_file}); },
              ThrowsMessage<UsageError>(HasSubstr("--force")));
  EXPECT_EQ(test::read_file(existing_file), "1,1,0,5\n");
  EXPECT_FALSE(fs::exists(directory / "input.csv"));
}

TEST_F(GeneratedFiles, RequireEnoughDiskSpace) {
  options.scenario = {.roads = 24'000};
  options.segment_history = Extent::full;
  if (fs::space(directory.path()).available > 10e12) GTEST_SKIP() << "this disk could hold them";
  EXPECT_THAT([&] { generate_files(options); }, ThrowsMessage<Error>(HasSubstr("TB, and the disk has")));
  EXPECT_FALSE(fs::exists(options.out));
}

TEST_F(GeneratedFiles, PackPreservesRowsAndRemovesPartialOutput) {
  const std::string good = directory.write("good.csv", "7,1,0,5\r\n8,69,3,99\r\n");
  pack_file({{good}, &toll_history::schema(), directory / "good.packed"});
  EXPECT_EQ(compute_checksum(directory / "good.packed", toll_history::schema()),
            compute_checksum(good, toll_history::schema()));

  const std::string bad = directory.write("bad.csv", "7,1,0,5\n8,71,3,99\n");
  EXPECT_THAT([&] { pack_file({{bad}, &toll_history::schema(), directory / "bad.packed"}); },
              ThrowsMessage<Error>(HasSubstr("bad.csv:2")));
  EXPECT_EQ(std::distance(fs::directory_iterator(directory.path()), {}), 3);
}

}  // namespace
}  // namespace braid::lr
