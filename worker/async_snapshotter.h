#pragma once

#include <span>

#include "proto/functions.h"
#include "runtime/storage/snapshot_file.h"

namespace braid {

// Snapshots a mapper without pausing it. Its state partitions are saved a few at a time, interleaved with a log of the
// rows and watermarks that it receives meanwhile. Restoring replays all that in order, which brings every partition up
// to the snapshot's batch.
class AsyncSnapshotter {
 public:
  explicit AsyncSnapshotter(Mapper& mapper) : mapper_(mapper) {}

  // As in Role.
  bool prepare(SnapshotWriter& snapshot, bool paced);
  void save(SnapshotWriter& snapshot);
  // `output_rows` receives the output of the replayed rows, and is left empty.
  void restore(SnapshotReader& snapshot, const Schema& input, std::span<Multiarray> output_rows);

  // Whether the mapper must receive no rows until more of the snapshot is written.
  bool is_backpressured() const;
  void log_rows(const Multiarray& rows);
  void log_time(int64_t time);

 private:
  void add_partitions();

  Mapper& mapper_;
  SnapshotWriter* snapshot_ = nullptr;  // set from the first partition until `save`
  bool paced_ = false;
  size_t next_partition_ = 0;
  uint64_t partition_bytes_ = 0;
  uint64_t partitions_end_offset_ = 0;  // offset in the snapshot
};

}  // namespace braid
