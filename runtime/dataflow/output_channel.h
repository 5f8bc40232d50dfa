#pragma once

#include <algorithm>
#include <deque>
#include <vector>

#include "proto/batch/batch.h"
#include "proto/wire/message.h"

namespace braid {

constexpr size_t max_message_bytes = 1 << 30;

// The sending end of one link. Sends rows while less than its credit is in flight, so one message always fits.
class OutputChannel {
 public:
  // If `forwards` is true, the channel carries the batches of several origins. Rows of more than `max_part_bytes` are
  // sent as several parts.
  OutputChannel(LinkId link, uint64_t credit_bytes, bool forwards = false, size_t max_part_bytes = SIZE_MAX)
      : link_(link), credit_bytes_(credit_bytes), forwards_(forwards), max_part_bytes_(max_part_bytes) {}

  // Queues `batch`, which may be a part. Throws if the last part of its sequence number was already sent, or if it is
  // too large for a message.
  void push(Batch batch);
  // Whether earlier parts of the batch of `part` were pushed, so that its last part is needed even without rows.
  bool has_earlier_parts(const Batch& part) const { return (forwards_ ? part.first_row : next_row_) > 0; }
  // A later watermark alone does not justify a message.
  void advance(const Frontier& frontier) {
    if (frontier.next_batch != frontier_.next_batch) frontier_ = frontier;
  }
  // Requests a confirmation once every batch below `batch_sequence` is processed.
  void request_confirmation(uint64_t batch_sequence) {
    requested_confirmation_ = std::max(requested_confirmation_, batch_sequence);
  }
  void inject_barrier(const Barrier& barrier) { barrier_ = barrier; }
  void receive(const Message& reply);

  // Sends the rows for which there is credit. Their messages also carry the frontier.
  void send_rows(std::vector<Message>& outbox);
  // Sends a frontier, confirmation request or barrier that no data message has carried. Needs no credit.
  void send_progress(std::vector<Message>& outbox);

  bool is_blocked() const { return !backlog_.empty() && in_flight_bytes_ >= credit_bytes_; }
  uint64_t get_confirmed_sequence() const { return confirmed_; }
  const BarrierAck& get_ack() const { return ack_; }

 private:
  Frontier get_sendable_frontier() const;
  Message make_next_message();
  Batch take_next_part();

  LinkId link_;
  uint64_t credit_bytes_;
  bool forwards_;
  size_t max_part_bytes_;
  uint64_t first_unsent_batch_ = 0;
  uint64_t next_row_ = 0;  // within that batch
  uint64_t in_flight_bytes_ = 0;
  uint64_t sent_count_ = 0;
  std::deque<Batch> backlog_;
  size_t sent_front_row_count_ = 0;  // of the first element of `backlog_`
  Frontier frontier_;
  Frontier sent_frontier_;
  uint64_t requested_confirmation_ = 0;
  uint64_t sent_request_ = 0;
  uint64_t confirmed_ = 0;
  Barrier barrier_;
  uint64_t sent_barrier_ = 0;
  BarrierAck ack_;
};

}  // namespace braid
