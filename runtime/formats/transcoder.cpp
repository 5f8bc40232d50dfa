#include "runtime/formats/transcoder.h"

#include <iconv.h>

#include <memory>

#include "proto/error.h"

namespace braid {
namespace {

class Transcoder {
 public:
  Transcoder(std::string name, const std::string& encoding, BlockReader input)
      : name_(std::move(name)),
        encoding_(encoding),
        input_(std::move(input)),
        converter_(iconv_open("UTF-8", encoding.c_str())) {
    if (reinterpret_cast<intptr_t>(converter_) != -1) return;
    throw UsageError(
        "unknown encoding \"{}\"; use a name that `iconv -l` lists, such as latin1, windows-1252 or utf-16", encoding);
  }
  Transcoder(const Transcoder&) = delete;
  Transcoder& operator=(const Transcoder&) = delete;
  ~Transcoder() { iconv_close(converter_); }

  std::string_view read_block() {
    char* out = output_.data();
    size_t free_bytes = output_.size();
    for (bool is_complete = convert(out, free_bytes); out == output_.data(); is_complete = convert(out, free_bytes)) {
      const std::string_view block = ended_ ? "" : input_();
      ended_ = block.empty();
      if (block.empty() && !is_complete) fail();
      if (block.empty()) {
        // Some encodings hold back a character that a combining mark could follow.
        iconv(converter_, nullptr, nullptr, &out, &free_bytes);
        break;
      }
      pending_ += block;
    }
    return {output_.data(), out};
  }

 private:
  // Returns whether all pending input was converted.
  bool convert(char*& out, size_t& free_bytes) {
    char* in = pending_.data();
    size_t remaining_bytes = pending_.size();
    const bool is_invalid = iconv(converter_, &in, &remaining_bytes, &out, &free_bytes) == SIZE_MAX && errno == EILSEQ;
    offset_ += pending_.size() - remaining_bytes;
    pending_.erase(0, pending_.size() - remaining_bytes);
    if (is_invalid) fail();
    return pending_.empty();
  }

  [[noreturn]] void fail() const {
    throw Error("{}: the bytes at offset {} are not valid {}; check the read stage's encoding", name_, offset_,
                encoding_);
  }

  std::string name_;
  std::string encoding_;
  BlockReader input_;
  iconv_t converter_;
  bool ended_ = false;
  std::string pending_;  // read, and not yet converted
  uint64_t offset_ = 0;  // of `pending_` in the input
  std::string output_ = std::string(input_block_bytes, '\0');
};

}  // namespace

BlockReader transcode_to_utf8(std::string name, const std::string& encoding, BlockReader input) {
  return std::bind_front(&Transcoder::read_block,
                         std::make_shared<Transcoder>(std::move(name), encoding, std::move(input)));
}

}  // namespace braid
