#include "runtime/dataflow/output_channel.h"

#include <algorithm>

#include "proto/error.h"
#include "runtime/text/text_format.h"

namespace braid {

void OutputChannel::push(Batch batch) {
  if (std::min(batch.rows.packed_size(), max_part_bytes_) > max_message_bytes) {
    throw Error("batch {} has {} of {} for one node, and a message holds at most 1 GiB; lower window_rows or add nodes",
                batch.metadata.sequence, format_byte_size(batch.rows.packed_size()), batch.rows.schema().name);
  }
  if (!forwards_) {
    // A writer would discard the second as a duplicate.
    if (batch.metadata.sequence < first_unsent_batch_) throw Error("batch {} was sent twice", batch.metadata.sequence);
    first_unsent_batch_ = batch.metadata.sequence + (batch.is_last_part ? 1 : 0);
    batch.origin = link_;
    batch.first_row = next_row_;
    next_row_ = batch.is_last_part ? 0 : batch.get_end_row();
  }
  backlog_.push_back(std::move(batch));
}

void OutputChannel::receive(const Message& reply) {
  if (reply.credit_bytes > in_flight_bytes_) throw Error("link {} returned more credit than it was owed", link_);
  in_flight_bytes_ -= reply.credit_bytes;
  confirmed_ = std::max(confirmed_, reply.confirmation);
  ack_ = reply.ack;
}

Frontier OutputChannel::get_sendable_frontier() const {
  Frontier frontier = frontier_;
  for (const Batch& batch : backlog_) frontier.next_batch = std::min(frontier.next_batch, batch.metadata.sequence);
  if (frontier.watermark.batch_count > frontier.next_batch) frontier.watermark = sent_frontier_.watermark;
  return frontier;
}

Message OutputChannel::make_next_message() {
  sent_frontier_ = get_sendable_frontier();
  sent_request_ = requested_confirmation_;
  sent_barrier_ = barrier_.number;
  return {.link = link_,
          .number = sent_count_++,
          .frontier = sent_frontier_,
          .confirmation = requested_confirmation_,
          .barrier = barrier_};
}

Batch OutputChannel::take_next_part() {
  Batch part = backlog_.front();
  const Multiarray& rows = backlog_.front().rows;
  if (rows.packed_size() > max_part_bytes_) {
    // A quarter of the limit at the mean row size allows for rows of above-average size.
    const size_t row_count = std::clamp<size_t>(max_part_bytes_ / 4 / (rows.packed_size() / rows.size()), 1,
                                                rows.size() - sent_front_row_count_);
    part.rows = rows.slice(sent_front_row_count_, row_count);
    while (part.rows.packed_size() > max_part_bytes_ && part.rows.size() > 1)
      part.rows = part.rows.slice(0, part.rows.size() / 2);
  }
  part.first_row += sent_front_row_count_;
  sent_front_row_count_ += part.rows.size();
  if (sent_front_row_count_ < rows.size()) {
    part.is_last_part = false;
  } else {
    sent_front_row_count_ = 0;
    backlog_.pop_front();
  }
  return part;
}

void OutputChannel::send_rows(std::vector<Message>& outbox) {
  while (!backlog_.empty() && !is_blocked()) {
    const Batch batch = take_next_part();
    Message& message = outbox.emplace_back(make_next_message());
    message.metadata = batch.metadata;
    message.origin = batch.origin;
    message.first_row = batch.first_row;
    message.is_last_part = batch.is_last_part;
    message.rows = batch.rows.size();
    message.empty_batch = batch.rows.empty();
    message.block = batch.rows.pack();
    in_flight_bytes_ += get_credit_cost(message.block.size);
  }
}

void OutputChannel::send_progress(std::vector<Message>& outbox) {
  if (get_sendable_frontier() != sent_frontier_ || requested_confirmation_ != sent_request_ ||
      barrier_.number != sent_barrier_)
    outbox.push_back(make_next_message());
}

}  // namespace braid
