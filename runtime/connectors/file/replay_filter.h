#pragma once

#include <map>
#include <string>

#include "proto/batch/batch.h"
#include "runtime/connectors/file/sink_entry.h"

namespace braid {

// Identifies the rows that a sink has already written, by origin, batch and row index, when batches are replayed after
// a failure. A partly written batch is verified by its row count or, if it is streamed, by the digest of its first
// rows.
class ReplayFilter {
 public:
  // Call once for each part, in the order of its origin. Returns how many leading rows of `part` are already written.
  // Throws, naming `sink_name`, if a partly written batch is replayed with other rows.
  size_t count_written_rows(const Batch& part, const std::string& sink_name);
  // Returns an entry for `count` rows of `part`, from its row `first`, with the fields that identify those rows.
  SinkEntry make_entry(const Batch& part, size_t first, size_t count) const;
  // Adds the prefix digest to `entry`, which must be of the latest part of its origin.
  SinkRecord make_record(const SinkEntry& entry) const;
  void mark_written(const SinkRecord& record);
  // Returns the latest entry of `origin`, unless there is none or it ends its batch.
  const SinkEntry* find_unfinished_entry(uint64_t origin) const;

  // The state to persist, by origin: the two halves of the latest record.
  std::map<uint64_t, SinkEntry> latest_entries;
  std::map<uint64_t, Digest> latest_prefixes;

 private:
  struct Progress {
    Digest received;  // of the current batch, up to the end of the latest part
    Digest prefix;    // to record
  };

  // Updates the progress of the origin of `part`. Returns false if its batch does not begin with `expected_prefix`.
  bool add_to_digest(const Batch& part, const Digest& expected_prefix);

  std::map<uint64_t, Progress> progress_;  // by origin
};

}  // namespace braid
