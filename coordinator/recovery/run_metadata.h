#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "coordinator/config/sizing.h"
#include "coordinator/report/outcome.h"
#include "proto/plan/plan.h"

namespace braid {

// The state that the coordinator stores in a resumable run's directory: the run's arguments, what must not change on
// resume, and its restarts.
struct RunMetadata {
  // Throws a UsageError with the reason if `run_directory` has no resumable run.
  static RunMetadata load(const std::filesystem::path& run_directory);
  static std::filesystem::path get_path(const std::filesystem::path& run_directory);
  void save(const std::filesystem::path& run_directory) const;

  // Copies the run's identity into `plan`. Throws if `plan` has different stages from the run's first plan.
  void adopt(Plan& plan);
  // Records the fingerprints of the plug-ins of `plan`. Throws a UsageError if one is not a build that the run has
  // used, unless `accept_rebuilt` is set.
  void verify_plugins(const Plan& plan, bool accept_rebuilt);
  // Records `dependency_fingerprint` for `node`. Throws if a different one is already recorded.
  void verify_fingerprint(const std::string& node, const std::string& dependency_fingerprint);

  std::vector<std::string> command;
  std::string working_directory;
  std::string topology;
  std::vector<std::string> assignments;
  std::map<std::string, std::string> assignment_directories;  // working directory of each overridden parameter
  std::optional<Sizing> sizing;
  uint32_t format_version = checkpoint_format_version;
  uint32_t run_id = 0;
  uint32_t resumes = 0;
  bool begun = false;    // the nodes have received Start
  bool drained = false;  // the readers may have ended the input early, so the run cannot be resumed
  double seconds = 0;    // that earlier processes ran for
  std::vector<RestartEvent> restart_events;
  std::vector<uint8_t> first_plan;  // as MessagePack
  std::map<std::string, std::string> dependency_fingerprints;
  std::vector<std::string> plugin_fingerprints;  // empty if none are recorded
};

}  // namespace braid
