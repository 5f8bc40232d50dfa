#pragma once

#include <nlohmann/json.hpp>
#include <optional>

#include "linearroad/rate/rate.h"
#include "linearroad/rate/search.h"

namespace braid::lr {

// A full run at one L, or a probe whose answers were wrong.
struct Attempt {
  enum class Result : uint8_t { passed, late, wrong, memory, disk, failed };

  double xways = 0;
  uint32_t copies = 1;
  std::filesystem::path directory;
  Result result = Result::failed;
  std::string cause;  // empty if the attempt passed
  uint64_t peak_memory_bytes = 0;
  uint64_t history_bytes = 0;
  // Null if the attempt ended before producing them.
  nlohmann::json report;
  nlohmann::json verdict;

  // Sets the result from the report and the verdict.
  void judge(const RateOptions& options);
};

// The results of a rating so far.
struct Rating {
  // The passed attempt with the highest L, or null.
  const Attempt* find_highest_pass() const;
  // The highest passed attempt, else the last attempt, else null.
  const Attempt* find_decisive_attempt() const;

  std::vector<Probe> probes;
  std::vector<Limit> limits;  // estimated from the probes, lowest first
  std::vector<Attempt> attempts;
  std::string failure;  // the error that ended the rating early, if any
  double seconds = 0;
};

std::string format_rating(const Rating& rating, const RateOptions& options);
nlohmann::json rating_to_json(const Rating& rating, const RateOptions& options);

}  // namespace braid::lr
