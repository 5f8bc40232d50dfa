#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include "proto/plan/plan.h"

namespace braid {

struct SkippedRow {
  uint64_t line = 0;
  std::string cause;
  std::string text;  // without the line terminator
};

// Called for each bad `row` that a source skips in `file`. A source without a handler throws at the first bad row.
using BadRowHandler = std::function<void(const std::string& file, const SkippedRow& row)>;

// Returns the file in the directory `run` for the bad rows of `reader`, a node of `plan`.
inline std::filesystem::path get_bad_rows_path(const std::filesystem::path& run, const Plan& plan,
                                               const NodePlan& reader) {
  return run / "logs" / (reader.name == plan.nodes.front().name ? "bad-rows.csv" : "bad-rows-" + reader.name + ".csv");
}

}  // namespace braid
