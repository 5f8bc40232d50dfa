#pragma once

#include <optional>

#include "proto/multiplication.h"
#include "proto/row_source.h"

namespace braid {

// Multiplies a source's rows and divides them into batches. Batch boundaries depend only on the rows.
//
// One second's rows are ordered by copy, as if each copy were a separate file and the files were merged.
class Batcher {
 public:
  struct Settings {
    uint32_t max_batch_rows;
    Multiplication multiplication;
    // From this event time on, a batch holds rows of one second only.
    std::optional<int64_t> paced_from;
    Allocator allocate = Bytes::allocate;
    // A batch with long texts takes no more rows once it has this size.
    size_t max_batch_bytes = SIZE_MAX;
  };

  // `source` must outlive the batcher.
  Batcher(RowSource& source, const Schema& schema, Settings settings);

  // Reads until the batch is complete or the input ends. Returns false if the source returned no rows before that.
  bool fill();
  // Returns the current batch. Once `fill` has returned true, the batch is empty only at the end of the input.
  const Multiarray& get_batch() const { return batch_; }
  bool paced() const { return paced_; }
  // Returns the current batch, complete or not, and starts the next.
  Multiarray take();
  // Skips up to `row_count` rows without materializing them, and returns the number skipped, or nullopt at the end of
  // the input. Call before the first batch.
  std::optional<uint64_t> skip(uint64_t row_count);

 private:
  bool is_paced(int64_t time) const { return settings_.paced_from && time >= *settings_.paced_from; }
  void begin_run(size_t first);
  bool read_source_rows();

  RowSource& source_;
  Settings settings_;
  Multiarray batch_;
  bool paced_ = false;
  bool ended_ = false;

  // The current source rows are copied run by run. A run is a range of rows that may share a batch, in every copy.
  Multiplier source_rows_;
  size_t run_first_ = 0;
  size_t run_end_ = 0;
  uint32_t copy_ = 0;
  size_t row_ = 0;
};

}  // namespace braid
