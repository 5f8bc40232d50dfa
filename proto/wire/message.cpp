#include "proto/wire/message.h"

#include <msgpack.hpp>
#include <tuple>

#include "proto/error.h"

namespace braid {
namespace {

constexpr uint32_t version = 2;
// Version 1 has no streamed batches, and lacks the last two fields.
constexpr size_t version_1_field_count = 22;

// The header is an array of these, in this order.
auto tie_header_fields(auto& format, auto& kind, auto& phase, auto& message) {
  return std::tie(format, kind, message.link, message.number, message.frontier.next_batch,
                  message.frontier.watermark.batch_count, message.frontier.watermark.time, message.metadata.sequence,
                  message.metadata.due_ns, message.metadata.fast_forward, message.metadata.time, message.empty_batch,
                  message.rows, message.confirmation, message.credit_bytes, message.origin, message.barrier.number,
                  phase, message.barrier.checkpoint, message.barrier.paced, message.ack.number, message.ack.failed,
                  message.first_row, message.is_last_part);
}

}  // namespace

NodeId get_destination(const Plan& plan, const Message& message) {
  const LinkPlan& link = plan.links.at(message.link);
  return message.kind == Message::Kind::forward ? link.to : link.from;
}

std::string encode_header(const Message& message) {
  const auto kind = static_cast<uint8_t>(message.kind);
  const auto phase = static_cast<uint8_t>(message.barrier.phase);
  msgpack::sbuffer buffer(128);
  msgpack::pack(buffer, tie_header_fields(version, kind, phase, message));
  return {buffer.data(), buffer.size()};
}

Message decode_message(std::string_view header, Bytes block) {
  Message message{.block = std::move(block)};
  uint32_t format = 0;
  uint8_t kind = 0;
  uint8_t phase = 0;
  auto fields = tie_header_fields(format, kind, phase, message);
  constexpr size_t field_count = std::tuple_size_v<decltype(fields)>;
  bool is_complete = false;
  try {
    size_t consumed_bytes = 0;
    const msgpack::object_handle parsed = msgpack::unpack(header.data(), header.size(), consumed_bytes, nullptr,
                                                          nullptr, msgpack::unpack_limit(field_count, 0, 0, 0, 0, 1));
    parsed->convert(fields);
    is_complete = consumed_bytes == header.size() &&
                  parsed->via.array.size == (format == 1 ? version_1_field_count : field_count);
  } catch (const std::exception& error) {
    throw Error("a message header is damaged: {}", error.what());
  }
  if (format < 1 || format > version)
    throw Error("a message has version {}; this Braid supports versions 1 to {}", format, version);
  if (!is_complete || kind > static_cast<uint8_t>(Message::Kind::reply) ||
      phase > static_cast<uint8_t>(Barrier::Phase::suspend)) {
    throw Error("a message header is damaged: invalid size ({} bytes), kind ({}) or barrier phase ({})", header.size(),
                kind, phase);
  }
  message.kind = static_cast<Message::Kind>(kind);
  message.barrier.phase = static_cast<Barrier::Phase>(phase);
  return message;
}

}  // namespace braid
