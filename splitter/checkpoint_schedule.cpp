#include "splitter/checkpoint_schedule.h"

#include <algorithm>

namespace braid {

// An unpaced run has no idle time, so a checkpoint costs more than its own duration, and no deadline for recovery.
constexpr int64_t unpaced_interval_factor = 3;

CheckpointSchedule::CheckpointSchedule(const RecoveryPlan& plan, int64_t now_ns, uint64_t first_batch)
    : plan_(plan),
      start_ns_(now_ns),
      due_ns_(now_ns + plan.interval_ms * ns_per_ms),
      latest_sealed_(first_batch),
      latest_complete_(first_batch) {}

bool CheckpointSchedule::step(Outputs& outputs, int64_t now_ns, bool paced) {
  const uint64_t batch_sequence = outputs.frontier().next_batch;
  const Barrier barrier = outputs.get_barrier();
  if (!in_progress_) {
    if (!plan_.takes_checkpoints() || now_ns < due_ns_ || batch_sequence == latest_sealed_) return false;
    in_progress_ = true;
    start_ns_ = now_ns;
    outputs.inject_barrier({barrier.number + 1, Barrier::Phase::prepare, latest_complete_, paced});
    return true;
  }

  const BarrierAck ack = outputs.get_ack();
  if (ack.number < barrier.number) return false;
  if (barrier.phase == Barrier::Phase::prepare) {
    latest_sealed_ = batch_sequence;
    outputs.inject_barrier({barrier.number + 1, Barrier::Phase::seal, batch_sequence});
    return true;
  }
  in_progress_ = false;
  if (!ack.failed) latest_complete_ = latest_sealed_;
  const int64_t cost_factor = plan_.interval_cost_factor * (paced ? 1 : unpaced_interval_factor);
  due_ns_ = now_ns + std::max(plan_.interval_ms * ns_per_ms, cost_factor * (now_ns - start_ns_));
  return false;
}

std::optional<Step> CheckpointSchedule::request_checkpoint(const Outputs& outputs, int64_t now_ns, int64_t min_ns) {
  if (in_progress_) return Step{};
  if (!plan_.takes_checkpoints() || outputs.frontier().next_batch == latest_sealed_) return std::nullopt;
  if (now_ns - start_ns_ < min_ns) return std::nullopt;
  due_ns_ = now_ns;
  return Step{.worked = true};
}

void CheckpointSchedule::suspend(Outputs& outputs) const {
  outputs.inject_barrier({outputs.get_barrier().number + 1, Barrier::Phase::suspend});
}

}  // namespace braid
