#include "worker/async_snapshotter.h"

#include <algorithm>

namespace braid {
namespace {

enum class Record : uint8_t { partitions, rows, time, remaining_state };

// About a millisecond of copying.
constexpr uint64_t record_bytes = 4 << 20;
// How far the logged rows may get ahead of the disk, or of the saved partitions, before backpressure applies.
constexpr uint64_t max_lead_bytes = 256 << 20;

void discard_output(Mapper& mapper, std::span<Multiarray> output_rows) {
  while (true) {
    for (Multiarray& output : output_rows) output.resize(0);
    if (!mapper.has_pending_output()) return;
    mapper.emit_pending_output(output_rows);
  }
}

}  // namespace

bool AsyncSnapshotter::prepare(SnapshotWriter& snapshot, bool paced) {
  if (mapper_.has_pending_output()) return false;
  if (mapper_.pieces() == 0) return true;
  if (snapshot_ == nullptr) {
    snapshot_ = &snapshot;
    paced_ = paced;
    next_partition_ = partition_bytes_ = partitions_end_offset_ = 0;
  }
  if (snapshot.failure()) return true;
  if (snapshot.get_written_bytes() + 3 * record_bytes >= partitions_end_offset_) add_partitions();
  return next_partition_ == mapper_.pieces();
}

void AsyncSnapshotter::add_partitions() {
  const uint64_t start = snapshot_->get_added_bytes();
  snapshot_->add([this](StateWriter& state) {
    state(Record::partitions);
    const size_t end = std::min(mapper_.pieces(), next_partition_ + mapper_.pieces() / 8 + 1);
    for (bool more = true; more;) {
      mapper_.save_piece(next_partition_++, state);
      more = next_partition_ < end && state.size() < record_bytes;
      state(more);
    }
  });
  partitions_end_offset_ = snapshot_->get_added_bytes();
  partition_bytes_ += partitions_end_offset_ - start;
}

bool AsyncSnapshotter::is_backpressured() const {
  // No partition can be saved while output is pending.
  if (snapshot_ == nullptr || snapshot_->failure() || mapper_.has_pending_output()) return false;
  const uint64_t added = snapshot_->get_added_bytes();
  // Unpaced, rows come faster than a disk can take them, so copying them would only prolong the checkpoint.
  if (!paced_) return next_partition_ < mapper_.pieces() || added - snapshot_->get_written_bytes() > 3 * record_bytes;
  const bool is_ahead_of_partitions =
      next_partition_ < mapper_.pieces() && added > 2 * partition_bytes_ + max_lead_bytes;
  return is_ahead_of_partitions || added - snapshot_->get_written_bytes() > max_lead_bytes;
}

void AsyncSnapshotter::log_rows(const Multiarray& rows) {
  if (snapshot_ == nullptr) return;
  snapshot_->add([&](StateWriter& state) {
    const Bytes block = rows.pack();
    state(Record::rows, rows.size(), block.size);
    state.raw(block.data.get(), block.size);
  });
}

void AsyncSnapshotter::log_time(int64_t time) {
  if (snapshot_ != nullptr) snapshot_->put(Record::time, time);
}

void AsyncSnapshotter::save(SnapshotWriter& snapshot) {
  snapshot_ = nullptr;
  snapshot.add([this](StateWriter& state) {
    state(Record::remaining_state);
    mapper_.save(state);
  });
}

void AsyncSnapshotter::restore(SnapshotReader& snapshot, const Schema& input, std::span<Multiarray> output_rows) {
  size_t partition_index = 0;
  for (Record record = Record::partitions; record != Record::remaining_state;) {
    snapshot.take([&](StateReader& state) {
      state(record);
      if (record == Record::partitions) {
        for (bool more = true; more; state(more)) mapper_.restore_piece(partition_index++, state);
      } else if (record == Record::rows) {
        const auto row_count = state.read<size_t>();
        const Bytes block = Bytes::allocate(state.read<size_t>());
        state.raw(block.data.get(), block.size);
        mapper_.rows(Multiarray::unpack(input, row_count, block), output_rows);
      } else if (record == Record::time) {
        mapper_.advance(state.read<int64_t>(), output_rows);
      } else {
        mapper_.restore(state);
      }
    });
    discard_output(mapper_, output_rows);
  }
}

}  // namespace braid
