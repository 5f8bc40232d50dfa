#include "proto/wire/control.h"
#include "proto/wire/message.h"
#include "tests/fuzz/fuzzing.h"

using namespace braid;
using namespace braid::test;

namespace {

void decode_link_message(const Schema& schema, std::string_view header, std::string_view block) {
  const Message message = decode_message(header, Bytes::copy_of(block));
  const std::string encoded = encode_header(message);
  require(encode_header(decode_message(encoded, {})) == encoded);
  const Multiarray rows = Multiarray::unpack(schema, message.rows, message.block);
  require(rows.clone().size() == message.rows);
}

}  // namespace

// The first byte selects a control message or a link's, and the second how much of the latter is its header.
extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  if (size < 2) return 0;
  const std::string_view rest(data + 2, size - 2);
  const size_t header_bytes = std::min<size_t>(static_cast<uint8_t>(data[1]), rest.size());
  try {
    if ((data[0] & 2) != 0) {
      control::encode(control::decode(rest));
    } else {
      decode_link_message(select_schema(data[0]), rest.substr(0, header_bytes), rest.substr(header_bytes));
    }
  } catch (const Error&) {
    return 0;
  }
  return 0;
}
