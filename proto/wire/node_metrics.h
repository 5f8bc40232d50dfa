#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "proto/counters.h"
#include "proto/digest.h"
#include "proto/row_source.h"
#include "proto/wire/response_times.h"

namespace braid {

struct InputMetrics {
  std::map<int64_t, uint64_t> rows_by_minute;  // of event time, from 0; copies count
  std::vector<FileDigest> files;               // complete once the input has ended
};

struct OutputMetrics {
  uint64_t rows = 0;
  // Response times exclude fast-forwarded rows.
  ResponseSummary response;
  ResponseByMinute by_minute;
  // The rows that were formatted but not stored, by minute.
  std::map<int64_t, Digest> unstored;
};

// These metrics are preserved across a recovery.
struct CheckpointMetrics {
  void persist(auto& state) { state(taken, failed, bytes, elapsed_ns, max_elapsed_ns, paused_ns, max_pause_ns); }

  // These cover this node and all nodes downstream of it, so a reader's values cover the run.
  uint64_t taken = 0;
  uint64_t failed = 0;
  int64_t elapsed_ns = 0;
  int64_t max_elapsed_ns = 0;
  // These cover this node only.
  uint64_t bytes = 0;     // of its latest snapshot
  int64_t paused_ns = 0;  // time that the node's main thread spent saving
  int64_t max_pause_ns = 0;
  std::string failure;  // why a snapshot was last aborted
};

// The metrics that a node reports on request. All count from the Start message.
struct NodeMetrics {
  uint64_t rows_in = 0;
  uint64_t rows_out = 0;        // a reader's are the run's input rows, copies included
  uint64_t batch_sequence = 0;  // every batch below this is done; end_of_stream at the end
  int64_t time = 0;             // the event time reached
  uint64_t queued_bytes = 0;
  int64_t lag_ns = 0;  // delay past the due time of the latest processed rows, or of the oldest queued ones
  // The wall-clock time of the node's loop, by activity.
  int64_t working_ns = 0;
  int64_t awaiting_input_ns = 0;
  int64_t awaiting_credit_ns = 0;
  int64_t cpu_ns = 0;  // of all its threads
  uint64_t rss_bytes = 0;
  uint64_t peak_rss_bytes = 0;
  Counters counters;
  std::map<std::string, std::string> facts;  // for the report, such as the MySQL version
  CheckpointMetrics checkpoints;
  std::optional<InputMetrics> input;    // a reader's
  std::optional<OutputMetrics> output;  // a writer's
};

}  // namespace braid
