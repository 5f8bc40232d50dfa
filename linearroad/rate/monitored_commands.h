#pragma once

#include <nlohmann/json_fwd.hpp>
#include <set>

#include "linearroad/rate/resource_monitor.h"

// Braid commands run as child processes. Each logs to a file in `directory`, and is stopped if `monitor` throws.
namespace braid::lr {

// Runs `braid plan` on a topology and its assignments. Throws UsageError if they are invalid, and Error on failure.
void run_monitored_plan(const std::vector<std::string>& arguments, const std::filesystem::path& directory,
                        ResourceMonitor& monitor);

// The same for `braid run`, with `directory` as its output directory.
void run_monitored_topology(const std::vector<std::string>& arguments, const std::filesystem::path& directory,
                            ResourceMonitor& monitor);

// The files and query types that a run's answers are validated against.
struct ValidationInputs {
  std::vector<std::string> inputs;
  std::string history;  // empty for none
  std::string segment_history;
  std::set<int> queries;
};

// Returns the verdict on `directory`, with the validator's output under "text". Throws if there is no verdict.
nlohmann::json run_monitored_validation(const ValidationInputs& validation_inputs,
                                        const std::filesystem::path& directory, ResourceMonitor& monitor);

}  // namespace braid::lr
