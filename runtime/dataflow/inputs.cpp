#include "runtime/dataflow/inputs.h"

#include <algorithm>
#include <utility>

#include "proto/error.h"

namespace braid {

Inputs::Inputs(const Plan& plan, NodeId node, const std::vector<const Schema*>& link_schemas,
               std::vector<Message>& outbox, std::filesystem::path spill_directory)
    : outbox_(outbox), spill_file_(std::move(spill_directory)) {
  for (LinkId link = 0; link < plan.links.size(); ++link) {
    if (plan.links[link].to != node) continue;
    channels_.emplace(
        link, InputChannel{plan.nodes[plan.links[link].from].name, link_schemas[link], plan.links[link].credit_bytes});
  }
}

void Inputs::receive(const Message& message) {
  const auto found = channels_.find(message.link);
  if (found == channels_.end())
    throw Error("received a message on link {}, which is not an input of this node", message.link);
  InputChannel& channel = found->second;
  if (message.number != channel.received_count) {
    throw Error("messages from {} were lost: received number {}, expected {}", channel.producer, message.number,
                channel.received_count);
  }
  ++channel.received_count;
  if (message.rows > 0 || message.empty_batch) {
    if (message.metadata.sequence < channel.frontier.next_batch) {
      throw Error("{} sent rows of batch {} after its frontier had passed that batch", channel.producer,
                  message.metadata.sequence);
    }
    queue_.emplace(std::pair(message.metadata.sequence, message.link),
                   QueuedBatch{{message.metadata, Multiarray::unpack(*channel.schema, message.rows, message.block),
                                message.origin, message.first_row, message.is_last_part},
                               get_credit_cost(message.block.size)});
    queued_bytes_ += message.block.size;
  }
  channel.frontier = message.frontier;
  channel.requested_confirmation = message.confirmation;
  if (message.barrier.number > barrier_.number) barrier_ = message.barrier;
}

Batch Inputs::take_first() {
  auto first = queue_.extract(queue_.begin());
  Batch& batch = first.mapped().batch;
  queued_bytes_ -= batch.rows.packed_size();
  if (const std::optional<SpilledRows>& spilled = first.mapped().spilled)
    batch.rows = Multiarray::unpack(batch.rows.schema(), spilled->row_count, spill_file_.take(spilled->extent));
  taken_row_count_ += batch.rows.size();
  return_credit(first.key().second, first.mapped());
  return std::move(batch);
}

// Credit is returned a quarter at a time, so a low-volume link rarely needs a reply. This cannot deadlock: the producer
// blocks only with all its credit in flight, and consuming that makes more than a quarter pending.
void Inputs::return_credit(LinkId link, QueuedBatch& queued) {
  InputChannel& channel = channels_.at(link);
  channel.pending_credit_bytes += std::exchange(queued.credit_bytes, 0);
  if (channel.pending_credit_bytes > 0 && channel.pending_credit_bytes >= channel.credit_bytes / 4)
    send_reply(link, channel);
}

void Inputs::send_reply(LinkId link, InputChannel& channel) {
  outbox_.push_back({.kind = Message::Kind::reply,
                     .link = link,
                     .confirmation = channel.confirmed,
                     .credit_bytes = std::exchange(channel.pending_credit_bytes, 0),
                     .ack = ack_});
}

std::optional<Inputs::BatchParts> Inputs::take_batch() {
  if (const uint64_t incomplete_sequence = get_min_frontier(); get_first_queued_sequence() >= incomplete_sequence) {
    // A producer may need more than its credit to complete the awaited batch.
    for (auto entry = queue_.begin(); entry != queue_.end() && entry->first.first == incomplete_sequence; ++entry) {
      const LinkId link = entry->first.second;
      if (channels_.at(link).frontier.next_batch == incomplete_sequence) return_credit(link, entry->second);
    }
    return std::nullopt;
  }
  BatchParts parts;
  for (const uint64_t number = get_first_queued_sequence(); get_first_queued_sequence() == number;)
    parts.push_back(take_first());
  return parts;
}

std::optional<Inputs::BatchParts> Inputs::take_parts() {
  if (!next_part_) {
    const uint64_t sequence = get_first_queued_sequence();
    if (sequence >= alignment_ || sequence > get_min_frontier()) return std::nullopt;
    if (!is_streamed(sequence)) return take_batch();
    // A barrier that precedes the batch may arrive on any link.
    if (!has_every_link_reported(sequence)) {
      spill_blocking_parts(sequence);
      return std::nullopt;
    }
    const Batch& first = queue_.begin()->second.batch;
    next_part_ = Batch{first.metadata, Multiarray(first.rows.schema())};
  }
  return take_streamed_part().transform([](const Batch& part) { return BatchParts{part}; });
}

// `batch_sequence` must be the lowest that is queued.
bool Inputs::is_streamed(uint64_t batch_sequence) const {
  return std::any_of(queue_.begin(), queue_.lower_bound({batch_sequence + 1, 0}),
                     [](const auto& entry) { return entry.second.batch.is_streamed(); });
}

// Whether each link has delivered a part of the batch, or has passed it.
bool Inputs::has_every_link_reported(uint64_t batch_sequence) const {
  return std::ranges::all_of(channels_, [&](const auto& entry) {
    return entry.second.frontier.next_batch > batch_sequence || queue_.contains({batch_sequence, entry.first});
  });
}

// A link's parts follow all those of the links before it, so that the row order does not depend on timing.
std::optional<Batch> Inputs::take_streamed_part() {
  const uint64_t sequence = next_part_->metadata.sequence;
  const auto unfinished =
      std::ranges::find_if(channels_, [&](const auto& entry) { return entry.second.frontier.next_batch <= sequence; });
  const bool is_complete = unfinished == channels_.end();
  Batch part = *next_part_;
  if (get_first_queued_sequence() == sequence && (is_complete || queue_.begin()->first.second <= unfinished->first)) {
    part.rows = take_first().rows;
  } else if (!is_complete) {
    spill_blocking_parts(sequence);
    return std::nullopt;
  }
  part.is_last_part = is_complete && get_first_queued_sequence() != sequence;
  next_part_->first_row = part.get_end_row();
  if (part.is_last_part) next_part_.reset();
  return part;
}

// Unblocks the producers that have used all their credit on parts that cannot be taken yet. Waiting could deadlock,
// since the awaited link may depend on such a producer, or share an upstream node with it.
void Inputs::spill_blocking_parts(uint64_t batch_sequence) {
  for (auto& [link, channel] : channels_) {
    if (channel.frontier.next_batch > batch_sequence) continue;
    const auto [begin, end] = queue_.equal_range({batch_sequence, link});
    auto first = end;
    uint64_t used_credit_bytes = channel.pending_credit_bytes;
    while (first != begin && std::prev(first)->second.credit_bytes > 0)
      used_credit_bytes += (--first)->second.credit_bytes;
    if (used_credit_bytes < channel.credit_bytes) continue;
    for (auto& [key, queued] : std::ranges::subrange(first, end)) {
      const Multiarray rows = std::exchange(queued.batch.rows, Multiarray(*channel.schema));
      queued.spilled = {spill_file_.put(rows.pack()), rows.size()};
      queued_bytes_ -= rows.packed_size();
      return_credit(link, queued);
    }
  }
}

std::optional<Batch> Inputs::take_any() { return queue_.empty() ? std::nullopt : std::optional(take_first()); }

uint64_t Inputs::get_first_queued_sequence() const {
  return queue_.empty() ? end_of_stream : queue_.begin()->first.first;
}

uint64_t Inputs::get_min_frontier() const {
  uint64_t min_sequence = alignment_;
  for (const auto& [link, channel] : channels_) min_sequence = std::min(min_sequence, channel.frontier.next_batch);
  return min_sequence;
}

Frontier Inputs::frontier() {
  const uint64_t next_batch =
      next_part_ ? next_part_->metadata.sequence : std::min(get_min_frontier(), get_first_queued_sequence());
  for (const auto& [link, channel] : channels_) {
    const Watermark& watermark = channel.frontier.watermark;
    if (watermark.batch_count <= next_batch && watermark.batch_count > watermark_.batch_count) watermark_ = watermark;
  }
  last_frontier_ = next_batch;
  return {next_batch, watermark_};
}

uint64_t Inputs::get_requested_confirmation() const {
  uint64_t max_sequence = 0;
  for (const auto& [link, channel] : channels_) max_sequence = std::max(max_sequence, channel.requested_confirmation);
  return max_sequence;
}

void Inputs::confirm(uint64_t batch_sequence) {
  for (auto& [link, channel] : channels_) {
    if (channel.confirmed >= channel.requested_confirmation || batch_sequence < channel.requested_confirmation)
      continue;
    channel.confirmed = channel.requested_confirmation;
    send_reply(link, channel);
  }
}

void Inputs::acknowledge(const BarrierAck& ack) {
  if (ack.number <= ack_.number) return;
  ack_ = ack;
  for (auto& [link, channel] : channels_) send_reply(link, channel);
}

void Inputs::send_feedback(const Bytes& feedback) {
  for (auto& [link, channel] : channels_) {
    send_reply(link, channel);
    outbox_.back().block = feedback;
  }
}

void Inputs::start_at_batch(uint64_t batch_sequence) {
  for (auto& [link, channel] : channels_) channel.frontier.next_batch = batch_sequence;
}

}  // namespace braid
