#pragma once

#include <cstdint>
#include <optional>

#include "runtime/dataflow/role.h"

namespace braid {

// The reader's side of the checkpoint protocol: schedules checkpoints, one at a time, and injects their barriers.
class CheckpointSchedule {
 public:
  CheckpointSchedule(const RecoveryPlan& plan, int64_t now_ns, uint64_t first_batch);

  // Call between batches. Returns true if a barrier was injected, which must be sent before the next batch.
  bool step(Outputs& outputs, int64_t now_ns, bool paced);
  // Call before a pause or a stop. Makes a checkpoint due now, unless less than `min_ns` has passed since the last
  // began. Returns nullopt once none is in progress or needed, and otherwise the Step for the reader to return.
  std::optional<Step> request_checkpoint(const Outputs& outputs, int64_t now_ns, int64_t min_ns);
  // Signals to the consumers that the following end of stream is not the end of the input.
  void suspend(Outputs& outputs) const;

 private:
  const RecoveryPlan& plan_;
  bool in_progress_ = false;
  int64_t start_ns_;  // of the latest checkpoint, or else of the run
  int64_t due_ns_;
  uint64_t latest_sealed_;
  uint64_t latest_complete_;
};

}  // namespace braid
