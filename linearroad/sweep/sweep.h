#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace braid::lr {

// The options of `braid lr sweep`, which docs/experiments.md explains.
struct SweepOptions {
  std::vector<std::string> arguments;  // topologies, and the assignments that every run has
  std::vector<std::string> varied;     // each NAME=A,B...
  int repeats = 3;
  std::optional<double> timeout_seconds;
  bool validate = true;
  bool keep_answers = false;
  std::filesystem::path out;
  std::vector<std::string> command;
};

// Prints a table of the points. Returns whether every run completed with no wrong answer; late answers are allowed.
bool sweep(SweepOptions options);

}  // namespace braid::lr
