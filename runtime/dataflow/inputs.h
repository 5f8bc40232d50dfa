#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <vector>

#include "proto/batch/batch.h"
#include "proto/wire/message.h"
#include "runtime/storage/spill_file.h"

namespace braid {

// The receiving ends of a node's links. Taking rows returns their credit. No method waits for a producer. A role
// calls only one of the three methods that take rows.
class Inputs {
 public:
  // Parts of one batch, ordered by link and then by row. Never empty.
  using BatchParts = std::vector<Batch>;

  // `link_schemas[i]` is the schema of link `i` of `plan`. Replies to the producers of `node` are appended to `outbox`,
  // which must outlive this object. `take_parts` may create a temporary file in `spill_directory`.
  Inputs(const Plan& plan, NodeId node, const std::vector<const Schema*>& link_schemas, std::vector<Message>& outbox,
         std::filesystem::path spill_directory = ".");

  // Removes and returns the lowest queued batch, once no more rows can arrive for that batch or an earlier one.
  std::optional<BatchParts> take_batch();
  // The same, except that a batch that any producer streams is returned one part at a time, in the same row order, and
  // in bounded memory. Those parts have `first_row` and `is_last_part` as if all the links were one.
  std::optional<BatchParts> take_parts();
  // Removes and returns a queued part of any batch, complete or not.
  std::optional<Batch> take_any();
  // Returns the input frontier, which passes neither queued rows, nor a batch whose last part has not been taken.
  Frontier frontier();

  size_t get_link_count() const { return channels_.size(); }
  uint64_t get_taken_row_count() const { return taken_row_count_; }
  uint64_t get_queued_bytes() const { return queued_bytes_; }
  // Returns the due time of the lowest queued batch, if any.
  std::optional<int64_t> get_oldest_due_ns() const {
    return queue_.empty() ? std::nullopt : std::optional(queue_.begin()->second.batch.metadata.due_ns);
  }

  // Queues the rows of `message`, and records its frontier and barrier. Throws if its link is not an input, if an
  // earlier message of the link was lost, or if its rows are behind the link's frontier.
  void receive(const Message& message);
  // Returns the highest batch sequence for which a producer has requested confirmation.
  uint64_t get_requested_confirmation() const;
  // Confirms to the requesting producers that every batch below `batch_sequence` is processed, here and downstream.
  void confirm(uint64_t batch_sequence);

  // Sends `feedback` to the role of every producer. Needs no credit.
  void send_feedback(const Bytes& feedback);
  // Returns the highest-numbered barrier received.
  const Barrier& get_barrier() const { return barrier_; }
  // Sends `ack` to every producer, unless it is no newer than the previous one.
  void acknowledge(const BarrierAck& ack);
  // Until the next call, `take_batch`, `take_parts` and `frontier` are limited to the batches below `batch_sequence`.
  void align_at(uint64_t batch_sequence) { alignment_ = std::max(batch_sequence, last_frontier_); }
  // Marks the batches below `batch_sequence` as processed. Call when restoring a node.
  void start_at_batch(uint64_t batch_sequence);
  void persist(auto& state) { state(taken_row_count_); }

 private:
  struct InputChannel {
    std::string producer;
    const Schema* schema;
    uint64_t credit_bytes;
    uint64_t received_count = 0;
    uint64_t pending_credit_bytes = 0;
    uint64_t requested_confirmation = 0;
    uint64_t confirmed = 0;
    Frontier frontier;
  };

  struct SpilledRows {
    SpillFile::Extent extent;
    size_t row_count;
  };
  struct QueuedBatch {
    Batch batch;
    uint64_t credit_bytes;               // not yet returned
    std::optional<SpilledRows> spilled;  // replaces `batch.rows`
  };

  uint64_t get_min_frontier() const;
  uint64_t get_first_queued_sequence() const;
  Batch take_first();
  bool is_streamed(uint64_t batch_sequence) const;
  bool has_every_link_reported(uint64_t batch_sequence) const;
  std::optional<Batch> take_streamed_part();
  void spill_blocking_parts(uint64_t batch_sequence);
  void return_credit(LinkId link, QueuedBatch& queued);
  void send_reply(LinkId link, InputChannel& channel);

  std::map<LinkId, InputChannel> channels_;
  std::multimap<std::pair<uint64_t, LinkId>, QueuedBatch> queue_;  // by batch sequence and link
  std::vector<Message>& outbox_;
  SpillFile spill_file_;
  std::optional<Batch> next_part_;  // of the streamed batch that `take_parts` is returning; it has no rows
  Watermark watermark_;             // the latest that is known to be valid
  Barrier barrier_;
  BarrierAck ack_;
  uint64_t alignment_ = end_of_stream;
  // The last frontier returned. A round-robin link's frontier can pass batches that the reader has yet to create.
  uint64_t last_frontier_ = 0;
  uint64_t taken_row_count_ = 0;
  uint64_t queued_bytes_ = 0;
};

}  // namespace braid
