#include "worker/sequence_key_tracker.h"

#include <algorithm>

#include "proto/batch/values.h"
#include "runtime/dataflow/link_schemas.h"

namespace braid {
namespace {

// In a longer event-time gap, the mapper is advanced through this many seconds and then directly to the end.
constexpr int64_t max_timer_seconds = 1 << 20;
// After this much output, the remaining calls of the mapper stay pending.
constexpr size_t output_part_bytes = 1 << 20;

}  // namespace

SequenceKeyTracker::SequenceKeyTracker(const MapFunction& function, std::unique_ptr<Mapper> mapper,
                                       int64_t units_per_second)
    : input_(*function.input), mapper_(std::move(mapper)), units_per_second_(units_per_second), ordered_rows_(input_) {
  for (const MapFunction::Output& output : function.outputs) output_rows_.emplace_back(*output.schema);
}

void SequenceKeyTracker::rows(const Multiarray& input, std::span<Multiarray> outputs) {
  if (input.empty()) return;
  const std::vector<uint32_t> order = order_by_sequence_key(input, get_named_columns(input_));
  Multiarray ordered(input_);
  ordered.append(input, order);
  if (std::ranges::none_of(outputs, is_sequenced)) return mapper_->rows(ordered, outputs);

  ordered_rows_ = std::move(ordered);
  row_keys_.clear();
  for (const uint32_t row : order) row_keys_.push_back(get_sequence_key(input, row));
  next_row_ = 0;
  begin_row();
  emit_pending_output(outputs);
}

void SequenceKeyTracker::advance(int64_t time, std::span<Multiarray> outputs) {
  clock_ = time;
  if (std::ranges::none_of(outputs, is_sequenced)) return mapper_->advance(time, outputs);
  set_target_second(time);
  emit_pending_output(outputs);
}

void SequenceKeyTracker::finish(std::span<Multiarray> outputs) {
  key_ = {clock_, end_ordinal};
  mapper_->finish(output_rows_);
  flush_outputs(outputs);
}

void SequenceKeyTracker::interrupt(std::span<Multiarray> outputs) {
  key_ = {clock_, end_ordinal};
  mapper_->interrupt(output_rows_);
  flush_outputs(outputs);
}

bool SequenceKeyTracker::has_pending_output() const {
  return has_due_second() || next_row_ < row_keys_.size() || mapper_->has_pending_output();
}

void SequenceKeyTracker::emit_pending_output(std::span<Multiarray> outputs) {
  for (size_t output_bytes = 0; output_bytes < output_part_bytes && has_pending_output();) {
    call_mapper();
    output_bytes += flush_outputs(outputs);
    if (mapper_->has_pending_output()) return;
  }
}

void SequenceKeyTracker::call_mapper() {
  if (mapper_->has_pending_output()) {
    mapper_->emit_pending_output(output_rows_);
  } else if (has_due_second()) {
    last_second_ = advance_count_++ < max_timer_seconds ? *last_second_ + 1 : target_second_;
    key_ = {*last_second_ * units_per_second_, timer_ordinal};
    mapper_->advance(key_.clock, output_rows_);
  } else {
    key_ = row_keys_[next_row_];
    mapper_->rows(ordered_rows_.slice(next_row_++, 1), output_rows_);
    if (next_row_ < row_keys_.size()) begin_row();
  }
}

// Schedules the seconds that precede the row at `next_row_`.
void SequenceKeyTracker::begin_row() {
  const SequenceKey key = row_keys_[next_row_];
  const std::optional<size_t> time_column = input_.event_time_column();
  if (key.clock == no_time && time_column) first_time_ = ordered_rows_.at(*time_column, next_row_);
  if (key.ordinal != end_ordinal) set_target_second(key.clock);
}

void SequenceKeyTracker::set_target_second(int64_t clock) {
  if (clock == no_time) return;
  const auto to_seconds = [this](int64_t time) { return time / units_per_second_ - (time % units_per_second_ < 0); };
  target_second_ = to_seconds(clock);
  advance_count_ = 0;
  if (!last_second_) last_second_ = std::min(target_second_, to_seconds(first_time_.value_or(clock))) - 1;
}

size_t SequenceKeyTracker::flush_outputs(std::span<Multiarray> outputs) {
  size_t output_bytes = 0;
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (output_rows_[i].empty()) continue;
    const size_t previous_bytes = outputs[i].packed_size();
    outputs[i].append(output_rows_[i]);
    output_bytes += outputs[i].packed_size() - previous_bytes;
    set_sequence_keys(key_, output_rows_[i].size(), outputs[i]);
    output_rows_[i].resize(0);
  }
  return output_bytes;
}

void SequenceKeyTracker::save(StateWriter& state) {
  state(clock_, last_second_, first_time_);
  mapper_->save(state);
}

void SequenceKeyTracker::restore(StateReader& state) {
  state(clock_, last_second_, first_time_);
  mapper_->restore(state);
}

std::unique_ptr<Mapper> make_mapper(const MapFunction& function, const RoleContext& context) {
  std::unique_ptr<Mapper> mapper = function.make(context.counters);
  if (function.traces || get_input_schema(context).untraced == nullptr) return mapper;
  const Schema& source_schema = *context.catalog.schemas.at(find_upstream_reader(context.plan, context.node).schema);
  return std::make_unique<SequenceKeyTracker>(function, std::move(mapper), get_time_units_per_second(source_schema));
}

}  // namespace braid
