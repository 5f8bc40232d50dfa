#pragma once

#include <optional>
#include <string>
#include <vector>

#include "linearroad/validator/validation_rules.h"

namespace braid::lr::validator {

// The options of `braid lr validate`, which docs/validation.md explains. If the answers are from a Braid run, unset
// options are read from its report.
struct Options {
  std::vector<std::string> inputs;
  std::string history;
  std::string segment_history;
  std::vector<std::string> answers;  // files and directories

  std::optional<uint32_t> multiply;
  Strides strides;
  std::optional<int64_t> pace_from;
  std::optional<bool> fast_forward_queries;

  std::optional<bool> loose;
  std::vector<int> queries;  // if empty, all that the histories allow
  std::string layout{layout_names.front()};
  std::vector<std::string> columns;
  EmitFormat emit = EmitFormat::seconds;

  // Where to write the verdict, if anywhere.
  std::string json_file;
  std::string csv_file;
  // The memory limit for expected answers while faults are listed.
  uint64_t listing_bytes = 640 << 20;

  // The paths of the input and the histories.
  std::vector<std::string> get_workload_paths() const;
};

constexpr std::string_view get_history_option(Query query) {
  return query == expenditure_query ? "--history" : "--segment-history";
}

// Parses arguments such as VID=1000.
Strides parse_strides(const std::vector<std::string>& arguments);

struct RunRecord;

// Throws if `options` are inconsistent. Strides that neither `options` nor `run` set are omitted.
ValidationRules make_validation_rules(const Options& options, const std::optional<RunRecord>& run);

}  // namespace braid::lr::validator
