#include <absl/strings/str_replace.h>
#include <gmock/gmock.h>

#include <format>
#include <random>
#include <regex>

#include "linearroad/schemas/schemas.h"
#include "linearroad/validator/expected_answers.h"
#include "runtime/connectors/file/input_paths.h"
#include "runtime/connectors/file/open_rows.h"
#include "runtime/formats/csv/formatter.h"
#include "runtime/formats/packed/packed_file.h"
#include "tests/simulation/declared_run.h"
#include "tests/simulation/fault_injection.h"
#include "tests/simulation/linear_road.h"
#include "tests/simulation/random_topology.h"
#include "tests/support/cases.h"
#include "tests/support/files.h"
#include "tests/support/random_traffic.h"

namespace braid::test {
namespace {

// Random rows in one to five files of a directory, with titles, blank lines, bad rows and quoted line breaks.
class RandomFiles {
 public:
  explicit RandomFiles(uint64_t seed) {
    std::mt19937_64 random(seed);
    std::vector<std::string> files(random() % 3 == 0 ? 1 : 2 + random() % 4, "Rows\nt,k,g,v,a,b\n");
    for (const std::string& line : split_lines(make_random_rows(seed))) {
      std::string& file = files[random() % files.size()];
      file += absl::StrReplaceAll(line, {{",\"a", ",\"a\n"}, {",\"b", ",\"\n\"\"\n"}}) + '\n';
      if (random() % 20 == 0) file += random() % 2 == 0 ? "\n" : "not a row\n";
    }
    for (const std::string& file : files)
      paths_.push_back(directory_.write(std::format("{}.csv", paths_.size()), file));
  }

  // Replaces the read stage of `topology`, a random topology. Layout seed 0 gives one reader.
  std::string add_readers(const std::string& topology, uint64_t layout_seed) const {
    std::mt19937_64 random(layout_seed);
    const auto format_read = [&](const std::string& input) {
      return std::format("{{read: {}, schema: row, bad_rows: skip, nodes: {}, window_rows: {}}}", input,
                         layout_seed == 0 ? 1 : 1 + random() % 3, layout_seed == 0 ? 1000 : 1 + random() % 9);
    };
    std::string stages = "s1: " + format_read(directory_.path());
    if (layout_seed > 0 && paths_.size() > 1 && random() % 3 != 0) {
      stages = std::format(
          "first: {}\n  others: {}\n  s1: {{{}}}", format_read(paths_[0]),
          format_read(std::format("\"{}/[1-9].csv\"", directory_.path().string())),
          random() % 2 == 0 ? "merge: [first, others]" : "split: [others, first], route: hash(g), nodes: 2");
    }
    const size_t start = topology.find("s1: ");
    return std::string(topology).replace(start, topology.find('\n', start) - start, stages);
  }

 private:
  ScratchDirectory directory_;
  std::vector<std::string> paths_;
};

class SeveralReaders : public testing::TestWithParam<int> {};

constexpr int test_count = 8;
constexpr int queries_per_test = 6;
constexpr int layouts_per_query = 4;
constexpr int inputs_per_test = 13;
constexpr int schedules_per_input = 8;
static_assert(test_count * (queries_per_test * layouts_per_query + inputs_per_test * schedules_per_input) >= 1000);

TEST_P(SeveralReaders, RandomTopologyIsIndependentOfLayoutAndFailures) {
  int restore_count = 0;
  for (uint64_t seed = GetParam() * queries_per_test, end = seed + queries_per_test; seed < end; ++seed) {
    const RandomFiles files(seed);
    const auto make_topology = [&](uint64_t layout_seed) {
      const std::string topology = files.add_readers(make_random_topology(seed, layout_seed), layout_seed);
      return seed % 2 == 0 ? topology : std::regex_replace(topology, std::regex("lateness: .s, "), "");
    };
    const DeclaredRun baseline(make_topology(0), "", 0, get_order_sensitive_catalog());
    for (uint64_t layout_seed = seed * layouts_per_query + 1; layout_seed <= (seed + 1) * layouts_per_query;
         ++layout_seed) {
      SCOPED_TRACE(testing::Message() << "query seed " << seed << ", layout seed " << layout_seed << "\n"
                                      << make_topology(layout_seed));
      const DeclaredRun run(make_topology(layout_seed), "", layout_seed, get_order_sensitive_catalog(), 6);
      for (const auto& [file, text] : baseline.files)
        ASSERT_EQ(run.get_sorted_lines(file), baseline.get_sorted_lines(file)) << file;
      ASSERT_EQ(run.counters, baseline.counters);
      restore_count += run.restore_count;
    }
  }
  EXPECT_GT(restore_count, queries_per_test * layouts_per_query / 2);
}

// Writes one file, as CSV or packed, for each residue of the vehicle ids modulo `file_count`.
void write_traffic(const Multiarray& events, size_t file_count, bool is_packed, const ScratchDirectory& directory) {
  std::vector<Multiarray> parts(file_count, Multiarray(events.schema()));
  for (size_t row = 0; row < events.size(); ++row)
    parts[events[lr::events::vid][row] % file_count].append(events, row, 1);
  for (size_t index = 0; index < file_count; ++index) {
    const Multiarray& rows = parts[index];
    std::string text = is_packed ? encode_packed_header(rows.schema()) : std::string(CsvFormatter().format(rows));
    for (size_t first = 0; is_packed && first < rows.size(); first += 50)
      text += encode_packed_block(rows.slice(first, std::min<size_t>(50, rows.size() - first)));
    directory.write(std::to_string(index), is_packed ? text + encode_packed_trailer() : text);
  }
}

TEST_P(SeveralReaders, LinearRoadProducesExpectedRowsExactlyOnce) {
  int restore_count = 0;
  for (uint64_t seed = GetParam() * inputs_per_test, end = seed + inputs_per_test; seed < end; ++seed) {
    const RandomTraffic traffic(seed);
    const Multiarray events = traffic.events.slice(0, std::min<size_t>(traffic.events.size(), 1500));
    std::mt19937_64 random(seed);
    const ScratchDirectory input_directory;
    const size_t file_count = 1 + random() % 4;
    write_traffic(events, file_count, random() % 4 == 0, input_directory);
    Multiarray merged(events.schema());
    for (const auto source = open_rows(expand_input_paths({input_directory.path()}), events.schema());
         const auto rows = source->next();)
      merged.append(*rows);
    const std::vector<std::string> expected =
        normalize_answers(lr::validator::format_expected_answers(merged, nullptr));
    const Assignments assignments{make_assignment("input", input_directory.path().string()),
                                  make_assignment("readers", 2 + random() % 2),
                                  make_assignment("splitters", 1 + random() % 2),
                                  make_assignment("workers", 1 + random() % 3),
                                  make_assignment("window_rows", 3 + random() % 9),
                                  make_assignment("pace", random() % 3 == 0 ? 1'000'000 : 0),
                                  make_assignment("credit_bytes", random() % 2 == 0 ? 1 : 2000)};
    Plan plan = make_linear_road_plan(assignments);
    const ScratchDirectory baseline_directory;
    Simulation baseline(plan, get_linear_road_catalog(), baseline_directory.path(), seed);
    baseline.run();
    plan.recovery = make_eager_recovery_plan();
    for (uint64_t schedule = seed * schedules_per_input; schedule < (seed + 1) * schedules_per_input; ++schedule) {
      SCOPED_TRACE(testing::Message() << "schedule " << schedule << ", " << testing::PrintToString(assignments));
      const ScratchDirectory directory;
      Simulation run(plan, get_linear_road_catalog(), directory.path(), schedule);
      FaultInjection faults(run, schedule, baseline.get_step_count() * 2 / 3 + 1);
      ASSERT_NO_THROW(faults.run(1 + random() % 4));
      ASSERT_EQ(read_answers_in(directory.path()), expected);
      restore_count += faults.get_restore_count();
    }
  }
  EXPECT_GT(restore_count, inputs_per_test * schedules_per_input / 2);
}

INSTANTIATE_TEST_SUITE_P(Seeds, SeveralReaders, testing::Range(0, test_count));

}  // namespace
}  // namespace braid::test
