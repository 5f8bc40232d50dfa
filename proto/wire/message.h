#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "proto/batch/batch.h"
#include "proto/wire/barrier.h"

namespace braid {

// One message of a link. On the wire it is a MessagePack header and, if there are rows, their block.
struct Message {
  enum class Kind : uint8_t {
    forward,  // from the producer: a frontier, and perhaps rows
    reply,    // from the consumer: credit and confirmation
  };

  Kind kind = Kind::forward;
  LinkId link = 0;

  uint64_t number = 0;  // of the link's forward messages, from 0
  Frontier frontier;
  BatchMetadata metadata;
  LinkId origin = 0;
  uint64_t first_row = 0;  // this and the next are as in Batch
  bool is_last_part = true;
  uint64_t rows = 0;
  bool empty_batch = false;  // there are no rows, but `metadata.time` is valid or a streamed batch ends
  Bytes block;               // the rows; in a reply, feedback for the producer's role

  // In a forward message, requests a reply once every batch below this has reached every sink; in a reply, confirms
  // that they have. With end_of_stream, that is the acknowledgement of the end.
  uint64_t confirmation = 0;
  uint64_t credit_bytes = 0;

  Barrier barrier;  // in a forward message
  BarrierAck ack;   // in a reply
};

// Returns the credit that a block of `block_bytes` consumes. The fixed overhead bounds the number of tiny batches that
// can be queued.
constexpr uint64_t get_credit_cost(size_t block_bytes) { return block_bytes + 256; }

NodeId get_destination(const Plan& plan, const Message& message);

std::string encode_header(const Message& message);
// Throws unless `header` is exactly one header of this version, or of version 1, which older recordings hold.
Message decode_message(std::string_view header, Bytes block);

}  // namespace braid
