#pragma once

#include <cstdint>
#include <limits>

#include "proto/multiarray.h"
#include "proto/plan/plan.h"

namespace braid {

constexpr uint64_t end_of_stream = std::numeric_limits<uint64_t>::max();
// The batch of the output rows that the end of the input causes.
constexpr uint64_t closing_batch = end_of_stream - 1;
// Less than every valid event time.
constexpr int64_t no_time = std::numeric_limits<int64_t>::min();

// The input's event time had reached `time` when the reader had emitted `batch_count` batches. It shows users a node's
// progress and, after a failure, up to which time the output is complete. Functions get their time from BatchMetadata.
struct Watermark {
  uint64_t batch_count = 0;
  int64_t time = no_time;

  bool operator==(const Watermark&) const = default;
};

// A guarantee that no more rows will arrive in any batch below `next_batch`. A round-robin link that carries every
// fifth batch advances five at a time, so `watermark` has its own batch count, and applies once every link has passed
// that count.
struct Frontier {
  uint64_t next_batch = 0;
  Watermark watermark;

  bool ended() const { return next_batch == end_of_stream; }
  bool operator==(const Frontier&) const = default;
};

// What rows inherit from the input batch that caused them.
struct BatchMetadata {
  uint64_t sequence = 0;
  int64_t due_ns = 0;
  bool fast_forward = false;
  int64_t time = no_time;  // the watermark after the batch, if it advanced or the rows are sequenced

  bool operator==(const BatchMetadata&) const = default;
};

// The rows that one node sends on one link for one batch, or a part of them. A batch of several parts is *streamed*.
// Its rows and their order are the same in every run, but where its parts end may depend on timing.
struct Batch {
  bool is_streamed() const { return first_row > 0 || !is_last_part; }
  uint64_t get_end_row() const { return first_row + rows.size(); }

  BatchMetadata metadata;
  Multiarray rows;
  // The link that the rows were first sent on. With the batch sequence and `first_row`, it lets a sink detect rows that
  // are replayed after a failure.
  LinkId origin = 0;
  uint64_t first_row = 0;    // the number of rows in the earlier parts
  bool is_last_part = true;  // the last part may be empty
};

}  // namespace braid
