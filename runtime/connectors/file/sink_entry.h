#pragma once

#include <cstdint>

#include "runtime/connectors/file/output_statistics.h"

// What a sink records about each write. The memory layout of these structs is the format of its journal.
namespace braid {

// Some consecutive rows of one batch and one minute. With no rows, a header if `batch_rows` is 0, and otherwise the end
// of a streamed batch.
struct SinkEntry {
  static constexpr uint64_t unknown_row_count = UINT64_MAX;

  uint64_t get_end_row() const { return first_row + rows; }
  bool ends_batch() const { return get_end_row() == batch_rows; }

  uint64_t origin = 0;
  uint64_t batch_sequence = 0;
  uint64_t batch_rows = 0;  // `unknown_row_count` before the last part of a streamed batch
  uint64_t first_row = 0;   // within the batch
  uint64_t rows = 0;
  int64_t minute = 0;
  int64_t response_ms = OutputStatistics::untimed;
  uint64_t bytes = 0;     // 0 if the rows are not stored
  uint64_t checksum = 0;  // of those bytes, or else the sum of the rows' digest
};

// An entry of a journal of version 2. Version 1 has only `entry`.
struct SinkRecord {
  SinkEntry entry;
  // For a streamed batch, the digest of its first rows, which include those of `entry`. Otherwise a digest of no rows.
  Digest prefix;
};

}  // namespace braid
