#include "runtime/dataflow/checkpointer.h"

#include <algorithm>

#include "proto/wire/failure_kind.h"
#include "runtime/storage/io_executor.h"

namespace braid {

static void remove_snapshots_if(const RecoveryFiles& files, const std::function<bool(uint64_t checkpoint)>& predicate) {
  std::error_code ignored_error;
  for (const uint64_t checkpoint : files.list_checkpoints()) {
    if (predicate(checkpoint)) std::filesystem::remove(files.get_snapshot_path(checkpoint), ignored_error);
  }
}

Checkpointer::Checkpointer(const RoleContext& context, IoExecutor& io_executor, Role& role, Inputs& inputs,
                           Outputs& outputs)
    : context_(context),
      io_executor_(io_executor),
      role_(role),
      inputs_(inputs),
      outputs_(outputs),
      files_(context.plan, context.node) {}

void Checkpointer::restore(uint64_t checkpoint) {
  // A later snapshot belongs to an incomplete checkpoint, and a sink may now rewrite the output that it describes.
  if (context_.plan.recovery.resumable) remove_snapshots_if(files_, [=](uint64_t other) { return other > checkpoint; });
  if (checkpoint == 0 || (inputs_.get_link_count() == 0 && context_.node.outputs.empty())) return;

  const std::filesystem::path path = files_.get_snapshot_path(checkpoint);
  Counters counters;
  try {
    SnapshotReader snapshot(path);
    role_.restore(snapshot);
    snapshot.get(counters, inputs_, outputs_, metrics_);
  } catch (const std::exception& error) {
    std::filesystem::remove(path);
    throw RecoverableError(FailureKind::corrupt_snapshot, "{} cannot be used: {}", path.string(), error.what());
  }
  // Functions hold references to their counters.
  for (auto& [name, count] : context_.counters) count = 0;
  for (const auto& [name, count] : counters) context_.counters[name] = count;
  ++metrics_.taken;
  inputs_.start_at_batch(checkpoint);
  outputs_.advance({checkpoint});
}

void Checkpointer::poll_barrier() {
  outputs_.inject_barrier(inputs_.get_barrier());
  if (outputs_.get_barrier().number == barrier_.number) return;
  // The reader may have received its acknowledgement, and injected the next barrier, in the same step in which the last
  // consumer acknowledged.
  if (state_ == State::awaiting_consumers) record_outcome(outputs_.get_ack());
  barrier_ = outputs_.get_barrier();
  if (barrier_.phase == Barrier::Phase::prepare) {
    begin_snapshot();
    state_ = State::preparing;
  } else if (barrier_.phase == Barrier::Phase::seal) {
    inputs_.align_at(barrier_.checkpoint);
    state_ = State::aligning;
  }
}

void Checkpointer::begin_snapshot() {
  start_ns_ = context_.now_ns();
  io_executor_.post([files = files_, retained_checkpoint = barrier_.checkpoint] {
    remove_snapshots_if(files, [=](uint64_t checkpoint) { return checkpoint != retained_checkpoint; });
  });
  snapshot_.emplace(io_executor_, files_.get_temporary_path(), context_.wake);
}

bool Checkpointer::step() {
  poll_barrier();  // a reader injects barriers in its step
  switch (state_) {
    case State::idle:
      return false;
    case State::preparing:
      return prepare();
    case State::aligning:
      if (outputs_.frontier().next_batch < barrier_.checkpoint) return false;
      save();
      return true;
    case State::writing:
      if (!snapshot_->is_durable() && !snapshot_->failure()) return false;
      acknowledge_snapshot();
      return true;
    case State::awaiting_consumers:
      if (outputs_.get_ack().number == barrier_.number) record_outcome(outputs_.get_ack());
      return false;
  }
  return false;
}

bool Checkpointer::prepare() {
  const uint64_t bytes_before = snapshot_->get_added_bytes();
  bool prepared = true;
  run_timed_save([&] { prepared = role_.prepare(*snapshot_, barrier_.paced); });
  if (prepared) {
    outputs_.acknowledge_barrier({barrier_.number});
    state_ = State::idle;
  }
  return prepared || snapshot_->get_added_bytes() > bytes_before;
}

void Checkpointer::save() {
  run_timed_save([&] { role_.save(*snapshot_); });
  metrics_.bytes = snapshot_->get_added_bytes();
  snapshot_->put(context_.counters, inputs_, outputs_, metrics_);
  snapshot_->commit(files_.get_snapshot_path(barrier_.checkpoint));
  inputs_.align_at(end_of_stream);
  state_ = State::writing;
}

void Checkpointer::acknowledge_snapshot() {
  const std::optional<std::string> failure = snapshot_->failure();
  if (failure) metrics_.failure = *failure;
  outputs_.acknowledge_barrier({barrier_.number, failure.has_value()});
  snapshot_.reset();
  state_ = State::awaiting_consumers;
}

void Checkpointer::record_outcome(const BarrierAck& ack) {
  ++(ack.failed ? metrics_.failed : metrics_.taken);
  const int64_t elapsed_ns = context_.now_ns() - start_ns_;
  metrics_.elapsed_ns += elapsed_ns;
  metrics_.max_elapsed_ns = std::max(metrics_.max_elapsed_ns, elapsed_ns);
  state_ = State::idle;
}

void Checkpointer::run_timed_save(const std::function<void()>& save_state) {
  const int64_t pause_start_ns = context_.now_ns();
  try {
    save_state();
  } catch (const std::exception& error) {
    snapshot_->abort(error.what());
  }
  const int64_t pause_ns = context_.now_ns() - pause_start_ns;
  metrics_.paused_ns += pause_ns;
  metrics_.max_pause_ns = std::max(metrics_.max_pause_ns, pause_ns);
}

}  // namespace braid
