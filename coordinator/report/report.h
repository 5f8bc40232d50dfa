#pragma once

#include <nlohmann/json.hpp>

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "coordinator/config/topology.h"
#include "coordinator/report/outcome.h"
#include "proto/catalog.h"

namespace braid {

// The contents of a report other than the outcome.
struct RunDescription {
  const std::vector<std::string>& command;
  const Topology& topology;
  const Catalog& catalog;  // with the plan's declarations
  const control::Assignment& assignment;
  nlohmann::json hosts;
  uint32_t resume_count;
  const std::vector<RestartEvent>& restart_events;
};

// Replaces report.json. While the run is active, reserves disk space for the final report; once it has ended, writes
// minutes.csv and report.html too.
void write_report(const RunDescription& run, const Outcome& outcome);
// For when `write_report` may fail: replaces report.json alone, without the metrics if they do not fit. Does not throw.
void write_failure_report(const RunDescription& run, Outcome outcome);

struct ReportedRun {
  Plan plan;
  std::string socket_directory;  // empty once the run has ended
  std::string failure;
  std::string status;
  bool drained = false;
};

// Returns nullopt unless `run_directory` has a report in this version's format.
std::optional<ReportedRun> read_report(const std::filesystem::path& run_directory);

}  // namespace braid
