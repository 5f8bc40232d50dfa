#pragma once

#include <filesystem>
#include <optional>

#include "linearroad/validator/minute_digests.h"

namespace braid::lr::validator {

// The parts of a Braid run's report.json that validation needs.
struct RunRecord {
  struct Output {
    std::filesystem::path file;
    std::optional<Query> query;  // derived from the output's name
    MinuteDigests unstored;
    ResponseByMinute responses;
  };

  // Returns nullopt unless `directory` has a Braid report. Throws if the report cannot be read.
  static std::optional<RunRecord> find(const std::filesystem::path& directory);

  std::filesystem::path directory;
  std::string status;
  std::optional<std::string> driven_layout;  // set if braid lr drive collected the answers from another engine
  Multiplication multiplication;
  int64_t pace_from = 0;  // 0 in an unpaced run
  bool fast_forward_queries = true;
  bool resumed = false;
  std::vector<std::string> input_checksums;
  std::vector<Output> outputs;
};

}  // namespace braid::lr::validator
