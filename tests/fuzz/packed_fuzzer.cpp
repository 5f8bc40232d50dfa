#include <array>

#include "runtime/connectors/file/open_rows.h"
#include "runtime/formats/packed/packed_file.h"
#include "runtime/storage/checksum.h"
#include "tests/fuzz/fuzzing.h"

using namespace braid;
using namespace braid::test;

namespace {

// A fuzzer cannot guess a checksum or a block's framing, so this mutates valid rows and computes their checksum.
std::string make_checksummed_block(const Schema& schema, std::string_view changes) {
  const std::string_view lines =
      schema.declared ? "2027-01-02 03:04:05,a long symbol,1.5,2,,\n2027-01-02 03:04:06,B,1,2,another text,3\n"
                      : "0,0,1,30,0,0,0,5,26400,-1,-1,-1,-1,-1,-1\n4,9,1,-1,0,-1,-1,-1,-1,9,1,2,3,4,-1\n";
  static std::array<std::string, 2> blocks;
  std::string& good = blocks[schema.declared ? 1 : 0];
  if (good.empty()) good = open_rows(write_memory_file(lines), schema)->next()->pack().text();

  std::string block = good;
  for (size_t i = 0; i < std::min(block.size(), changes.size()); ++i) block[i] ^= changes[i];
  return std::string(get_bytes(std::array<uint64_t, 2>{2, compute_checksum(block)})) + block + encode_packed_trailer();
}

}  // namespace

// The first byte selects the schema, and whether the rest is a file's blocks or mutations of a valid block.
extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  if (size == 0) return 0;
  const Schema& schema = select_schema(data[0]);
  const std::string_view rest(data + 1, size - 1);
  const std::string blocks = (data[0] & 2) != 0 ? make_checksummed_block(schema, rest) : std::string(rest);
  try {
    read_as_csv(*read_packed(make_block_input(encode_packed_header(schema) + blocks), schema));
  } catch (const Error&) {
    return 0;
  }
  return 0;
}
