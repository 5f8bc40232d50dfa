#pragma once

#include <map>
#include <random>
#include <string>

#include "tests/simulation/simulation.h"

namespace braid::test {

// Returns a plan that checkpoints every `interval_ms`, regardless of the cost.
inline RecoveryPlan make_eager_recovery_plan(int64_t interval_ms = 1) {
  return {.resumable = true,
          .interval_ms = interval_ms,
          .interval_cost_factor = 0,
          .format_version = checkpoint_format_version};
}

// Runs a simulation to its end with seeded random faults: node and machine crashes, corrupt snapshots, and stops by the
// user. Throws if anything but a machine crash changes or removes a written output row.
class FaultInjection {
 public:
  // Each fault occurs at random within `step_count` steps of the previous one.
  FaultInjection(Simulation& simulation, uint64_t seed, uint64_t step_count)
      : simulation_(simulation), random_(seed), step_count_(step_count) {}

  void run(int fault_count);

  int get_restore_count() const { return restore_count_; }

 private:
  void kill_node();
  void kill_machine();
  void stop();
  void corrupt_snapshot();
  void verify_output_files();

  Simulation& simulation_;
  std::mt19937_64 random_;
  uint64_t step_count_;
  std::map<std::filesystem::path, std::string> written_;
  bool machine_crashed_ = false;
  int restore_count_ = 0;
};

}  // namespace braid::test
