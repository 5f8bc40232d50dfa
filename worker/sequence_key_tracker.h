#pragma once

#include <memory>
#include <vector>

#include "proto/batch/sequence_key.h"
#include "runtime/dataflow/role.h"

namespace braid {

// Adapts a function that is unaware of sequence keys to sequenced input, by sorting each batch by sequence key. If the
// output is sequenced too, the function is called one row at a time and advanced one second at a time, which determines
// the sequence key of each output row.
class SequenceKeyTracker : public Mapper {
 public:
  // `units_per_second` is the resolution of the input's event time.
  SequenceKeyTracker(const MapFunction& function, std::unique_ptr<Mapper> mapper, int64_t units_per_second);

  // `input` must be a complete batch.
  void rows(const Multiarray& input, std::span<Multiarray> outputs) override;
  void advance(int64_t time, std::span<Multiarray> outputs) override;
  void finish(std::span<Multiarray> outputs) override;
  void interrupt(std::span<Multiarray> outputs) override;
  bool has_pending_output() const override;
  void emit_pending_output(std::span<Multiarray> outputs) override;

  void save(StateWriter& state) override;
  void restore(StateReader& state) override;
  size_t pieces() const override { return mapper_->pieces(); }
  void save_piece(size_t partition_index, StateWriter& state) override { mapper_->save_piece(partition_index, state); }
  void restore_piece(size_t partition_index, StateReader& state) override {
    mapper_->restore_piece(partition_index, state);
  }

 private:
  bool has_due_second() const { return last_second_ && *last_second_ < target_second_; }
  void set_target_second(int64_t clock);
  void begin_row();
  // Makes the next pending call of the mapper, and sets `key_` for its output.
  void call_mapper();
  // Moves the mapper's output to `outputs`, and returns its size in bytes.
  size_t flush_outputs(std::span<Multiarray> outputs);

  const Schema& input_;
  std::unique_ptr<Mapper> mapper_;
  int64_t units_per_second_;
  std::vector<Multiarray> output_rows_;
  int64_t clock_ = no_time;
  std::optional<int64_t> last_second_;
  std::optional<int64_t> first_time_;  // of a row that arrived before the first watermark

  // The calls that are pending. There are none between two batches.
  Multiarray ordered_rows_;
  std::vector<SequenceKey> row_keys_;  // of `ordered_rows_`
  size_t next_row_ = 0;
  int64_t target_second_ = INT64_MIN;
  int64_t advance_count_ = 0;  // since `target_second_` was set
  SequenceKey key_{};          // of the mapper's latest call
};

// Returns the mapper of `function`, wrapped in a tracker if the node's input is sequenced and `function` is unaware of
// sequence keys.
std::unique_ptr<Mapper> make_mapper(const MapFunction& function, const RoleContext& context);

}  // namespace braid
