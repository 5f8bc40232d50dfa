#include "tests/support/cases.h"

#include <algorithm>
#include <cstdlib>

#include "tests/support/files.h"

namespace braid::test {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view mitsim = "mitsim_nine_minutes";

fs::path get_cases_directory() { return fs::path(BRAID_SOURCE_DIR) / "tests" / "cases"; }

std::vector<fs::path> list_sorted_entries(const fs::path& directory) {
  std::vector<fs::path> entries(fs::directory_iterator(directory), {});
  std::sort(entries.begin(), entries.end());
  return entries;
}

}  // namespace

std::vector<std::string> list_case_names() {
  std::vector<std::string> names{std::string(mitsim)};
  for (const fs::path& directory : list_sorted_entries(get_cases_directory())) {
    if (!fs::exists(directory / "expected.csv")) continue;
    names.push_back(directory.filename());
    std::ranges::replace(names.back(), '-', '_');
  }
  return names;
}

std::optional<Case> find_case(std::string name) {
  fs::path directory;
  if (name == mitsim) {
    const char* configured = std::getenv("BRAID_MITSIM_CASE");
    if (configured == nullptr || !fs::exists(configured)) return std::nullopt;
    directory = configured;
  } else {
    std::ranges::replace(name, '_', '-');
    directory = get_cases_directory() / name;
  }
  const auto file = [&](const char* stem) { return fs::exists(directory / stem) ? (directory / stem).string() : ""; };
  return Case{file("input.csv"), file("history.csv"), file("segment-history.csv"), file("expected.csv")};
}

std::vector<fs::path> list_invalid_inputs() { return list_sorted_entries(get_cases_directory() / "refused"); }

std::vector<std::string> normalize_answers(std::string_view text) {
  std::vector<std::string> lines = split_lines(text);
  for (std::string& line : lines) {
    const int fields_before_emit = line.starts_with('0') ? 3 : 2;
    size_t emit = 0;
    for (int field = 0; field < fields_before_emit; ++field) emit = line.find(',', emit) + 1;
    line.erase(emit, line.find(',', emit) + 1 - emit);
  }
  std::sort(lines.begin(), lines.end());
  return lines;
}

std::vector<std::string> read_answers_in(const fs::path& run_directory) {
  std::string text;
  for (const char* file : {"tolls.csv", "accidents.csv", "balances.csv", "expenditures.csv", "travel-times.csv"}) {
    if (fs::exists(run_directory / file)) text += read_file(run_directory / file);
  }
  return normalize_answers(text);
}

}  // namespace braid::test
