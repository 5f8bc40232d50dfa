#pragma once

#include <optional>

#include "runtime/dataflow/role.h"
#include "runtime/storage/recovery_files.h"
#include "runtime/storage/snapshot_file.h"

namespace braid {

// One node's side of the checkpoint protocol: executes the phase of each barrier, and acknowledges the barrier.
class Checkpointer {
 public:
  // All arguments must outlive this object.
  Checkpointer(const RoleContext& context, IoExecutor& io_executor, Role& role, Inputs& inputs, Outputs& outputs);

  // Call before the role starts. If the snapshot of `checkpoint` is unusable, removes it and throws RecoverableError.
  void restore(uint64_t checkpoint);
  // Starts handling a newly received barrier, if any. Call before the role's step.
  void poll_barrier();
  // Advances the checkpoint in progress, and returns whether anything changed. Call after the role's step.
  bool step();

  const CheckpointMetrics& get_metrics() const { return metrics_; }

 private:
  enum class State : uint8_t { idle, preparing, aligning, writing, awaiting_consumers };

  void begin_snapshot();
  bool prepare();
  void save();
  void acknowledge_snapshot();
  void record_outcome(const BarrierAck& ack);
  // Runs `save_state` and records its duration as a pause. An exception aborts the snapshot.
  void run_timed_save(const std::function<void()>& save_state);

  const RoleContext& context_;
  IoExecutor& io_executor_;
  Role& role_;
  Inputs& inputs_;
  Outputs& outputs_;
  RecoveryFiles files_;

  Barrier barrier_;
  State state_ = State::idle;
  std::optional<SnapshotWriter> snapshot_;
  int64_t start_ns_ = 0;
  CheckpointMetrics metrics_;
};

}  // namespace braid
