#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace braid::test {

// A Linear Road input with its expected answers. The path of a missing history is empty.
struct Case {
  std::string input;
  std::string history;
  std::string segment_history;
  std::string expected;
};

// Returns the directories of tests/cases and the real MITSIM case, with `_` for `-` so that they are valid test names.
std::vector<std::string> list_case_names();
// Returns nullopt for the MITSIM case, which Braid cannot redistribute, unless BRAID_MITSIM_CASE names its directory.
std::optional<Case> find_case(std::string name);

// Returns input files whose third line is invalid.
std::vector<std::filesystem::path> list_invalid_inputs();

// Returns answers of any type in a comparable form: sorted, and without Emit.
std::vector<std::string> normalize_answers(std::string_view text);
// Returns the normalized contents of all the answer files in `run_directory`.
std::vector<std::string> read_answers_in(const std::filesystem::path& run_directory);

}  // namespace braid::test
