#pragma once

#include <nlohmann/json.hpp>

#include "linearroad/rate/resource_monitor.h"
#include "linearroad/rate/trial_input.h"

namespace braid::lr {

// One run of the engine at one L.
struct TrialPlan {
  TrialInput input;
  uint32_t copies = 1;
  Timing timing;
  Store store = Store::paced;
  bool checkpoints = false;  // true keeps the topology's setting; false disables them
  bool keep_answers = false;
  std::filesystem::path directory;
  std::filesystem::path data;  // where Braid stores the histories

  double get_xway_count() const { return input.scenario.roads / 2.0 * copies; }
};

// Runs a trial within a budget. The destructor removes its large files, and keeps its reports and logs.
class Trial {
 public:
  Trial(const RateOptions& options, TrialPlan plan, Budget budget, ProgressLog& progress_log);
  Trial(const Trial&) = delete;
  Trial& operator=(const Trial&) = delete;
  ~Trial();

  // `run` and `validate` throw OverBudget, or Error on any other failure. Returns the run's report.json.
  nlohmann::json run();
  // Returns the verdict as JSON, with the validator's output under "text".
  nlohmann::json validate();

  uint64_t get_peak_memory_bytes() const { return monitor_.get_peak_memory_bytes(); }
  uint64_t get_history_bytes() const;

 private:
  void run_braid();
  void drive_engine();

  const RateOptions& options_;
  TrialPlan plan_;
  ResourceMonitor monitor_;
};

// Throws if an assignment is malformed or sets a parameter that the rating controls.
void verify_assignments(const std::vector<std::string>& assignments);

}  // namespace braid::lr
