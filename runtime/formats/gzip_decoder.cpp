#include "runtime/formats/gzip_decoder.h"

#include <isa-l/igzip_lib.h>

#include <memory>
#include <vector>

#include "proto/error.h"

namespace braid {
namespace {

// The checksums of a version 1 input journal depend on where blocks end, and were made with full blocks of this size.
constexpr size_t output_block_bytes = 64 << 10;

// libarchive's gzip filter verifies neither CRC nor length, and ISA-L is faster.
class GzipDecoder {
 public:
  GzipDecoder(std::string name, BlockReader compressed) : name_(std::move(name)), compressed_(std::move(compressed)) {
    isal_inflate_init(&state_);
  }

  std::string_view read_block() {
    state_.next_out = output_.data();
    state_.avail_out = output_.size();
    while (state_.avail_out > 0) {
      if (!in_member_ && !begin_member()) break;
      const int status = isal_inflate(&state_);
      if (status == ISAL_INCORRECT_CHECKSUM) fail("does not match its CRC or length");
      if (status != ISAL_DECOMP_OK) fail("is not valid deflate data");
      in_member_ = state_.block_state != ISAL_BLOCK_FINISH;
      if (in_member_ && state_.avail_out > 0 && !fill_input()) fail("is truncated");
    }
    return {reinterpret_cast<const char*>(output_.data()), output_.size() - state_.avail_out};
  }

 private:
  // Returns false at the end of the input.
  bool fill_input() {
    if (state_.avail_in > 0) return true;
    const std::string_view block = compressed_();
    state_.next_in = reinterpret_cast<uint8_t*>(const_cast<char*>(block.data()));
    state_.avail_in = block.size();
    return !block.empty();
  }

  bool begin_member() {
    if (!fill_input()) return false;
    ++member_number_;
    isal_inflate_reset(&state_);
    isal_gzip_header header;
    isal_gzip_header_init(&header);
    int status = 0;
    while ((status = isal_read_gzip_header(&state_, &header)) == ISAL_END_INPUT) {
      if (!fill_input()) fail("is truncated");
    }
    if (status != ISAL_DECOMP_OK) fail("has an invalid header");
    state_.crc_flag = ISAL_GZIP_NO_HDR_VER;
    return in_member_ = true;
  }

  [[noreturn]] void fail(std::string_view cause) const {
    throw Error("{} is damaged: gzip member {} {}", name_, member_number_, cause);
  }

  std::string name_;
  BlockReader compressed_;
  inflate_state state_{};
  std::vector<uint8_t> output_ = std::vector<uint8_t>(output_block_bytes);
  uint64_t member_number_ = 0;
  bool in_member_ = false;
};

}  // namespace

BlockReader decode_gzip(std::string name, BlockReader compressed) {
  return std::bind_front(&GzipDecoder::read_block,
                         std::make_shared<GzipDecoder>(std::move(name), std::move(compressed)));
}

}  // namespace braid
