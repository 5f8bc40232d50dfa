#pragma once

#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "runtime/formats/block_reader.h"
#include "runtime/formats/file_reader.h"

namespace braid {

// The bytes of a file or pipe, decompressed if need be. Every failure throws, naming the path.
class InputFile {
 public:
  // `-` is standard input. The blocks of a plain regular file end at multiples of `block_bytes`. No more than
  // `max_file_bytes` are read, before decompression.
  explicit InputFile(const std::string& path, size_t block_bytes = input_block_bytes,
                     uint64_t max_file_bytes = UINT64_MAX);
  // Reads `blocks` without decompression. `name` is for error messages.
  InputFile(std::string name, BlockReader blocks);
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;

  // Converts the bytes from `encoding` to UTF-8, unless it is empty. Call before any is consumed.
  void set_encoding(const std::string& encoding);

  // Blocks until bytes are available, and returns them. They stay valid until all are consumed and `peek` is called
  // again. Empty only at the end.
  std::string_view peek();
  void consume(size_t bytes) { unread_.remove_prefix(bytes); }
  // Returns and consumes what `peek` returns.
  std::string_view read_block() {
    peek();
    return std::exchange(unread_, {});
  }
  // Blocks until `to` is full or the input ends. Returns the number of bytes read.
  size_t read(std::span<char> to);

  // The number of bytes consumed.
  uint64_t get_offset() const { return block_end_ - unread_.size(); }
  // Returns the position of `offset`, which is not beyond the current block, with a checksum that covers it.
  FilePosition get_position(uint64_t offset);
  // Reopens the file at `position`. Throws if the file ends before that.
  void seek(const FilePosition& position);

  // The name for error messages.
  const std::string& name() const { return name_; }
  FileDigest digest() const;

 private:
  void open_blocks(uint64_t offset);
  void add_to_checksum(uint64_t end_offset);

  std::string name_;
  std::string path_;
  size_t block_bytes_ = input_block_bytes;
  uint64_t max_file_bytes_ = UINT64_MAX;
  std::string encoding_;
  BlockReader blocks_;
  bool ended_ = false;
  std::string_view block_;
  uint64_t block_end_ = 0;
  std::string_view unread_;  // the end of `block_`
  uint64_t checked_bytes_ = 0;
  Checksum checksum_;
};

}  // namespace braid
