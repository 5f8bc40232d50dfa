#include "runtime/formats/input_file.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include "runtime/formats/archive_decoder.h"
#include "runtime/formats/gzip_decoder.h"
#include "runtime/formats/transcoder.h"
#include "runtime/os/file_descriptor.h"

namespace braid {
namespace {

// The bytes of a file before decompression.
class RawFile {
 public:
  RawFile(const std::string& path, std::string name, size_t block_bytes, uint64_t max_bytes)
      : name_(std::move(name)),
        file_(path == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path.c_str(), O_RDONLY | O_CLOEXEC),
              "read " + name_),
        initial_size_(get_size()),
        max_bytes_(max_bytes),
        buffer_(initial_size_ == 0 ? input_block_bytes : std::min<size_t>(block_bytes, initial_size_), '\0') {}

  // Returns the offset reached, which is less than `offset` at the end of the file.
  uint64_t seek(uint64_t offset) {
    offset = std::min<uint64_t>(offset, initial_size_);
    if (lseek(file_.get(), static_cast<off_t>(offset), SEEK_SET) < 0)
      throw Error("cannot seek in {}: {}", name_, errno_text());
    skipped_bytes_ = offset % buffer_.size();
    return offset_ = offset;
  }

  std::string_view read_block() {
    const size_t max_bytes =
        std::min<uint64_t>(buffer_.size() - std::exchange(skipped_bytes_, 0), max_bytes_ - offset_);
    ssize_t count = 0;
    do count = read(file_.get(), buffer_.data(), max_bytes);
    while (count < 0 && errno == EINTR);
    if (count < 0) throw Error("cannot read {}: {}", name_, errno_text());
    // Otherwise the truncation would be mistaken for the end of the input, and a partial line for a row.
    if (count == 0 && get_size() < initial_size_) throw Error("{} has shrunk while it was being read", name_);
    offset_ += count;
    return {buffer_.data(), static_cast<size_t>(count)};
  }

 private:
  off_t get_size() const {
    struct stat status{};
    return fstat(file_.get(), &status) == 0 && S_ISREG(status.st_mode) ? status.st_size : 0;
  }

  std::string name_;
  FileDescriptor file_;
  off_t initial_size_;
  uint64_t max_bytes_;
  uint64_t offset_ = 0;
  std::string buffer_;
  size_t skipped_bytes_ = 0;  // of the block that a seek ended in
};

// Makes `blocks` return `first` before its own blocks.
void prepend_block(std::string_view first, BlockReader& blocks) {
  blocks = [first, rest = std::move(blocks), is_first = true]() mutable {
    return std::exchange(is_first, false) ? first : rest();
  };
}

// Returns false, and leaves the bytes as they are, if `blocks` are not compressed.
bool decompress(const std::string& name, BlockReader& blocks) {
  const std::string_view start = blocks();
  prepend_block(start, blocks);
  if (!start.starts_with('\x1f') && !is_archive(start)) return false;
  blocks = (start.starts_with('\x1f') ? decode_gzip : decode_archive)(name, std::move(blocks));
  return true;
}

}  // namespace

InputFile::InputFile(const std::string& path, size_t block_bytes, uint64_t max_file_bytes)
    : name_(path == "-" ? "standard input" : path),
      path_(path),
      block_bytes_(block_bytes),
      max_file_bytes_(max_file_bytes) {
  open_blocks(0);
}

InputFile::InputFile(std::string name, BlockReader blocks) : name_(std::move(name)), blocks_(std::move(blocks)) {}

// Only a plain file can start at `offset`; any other starts at 0.
void InputFile::open_blocks(uint64_t offset) {
  const auto file = std::make_shared<RawFile>(path_, name_, block_bytes_, max_file_bytes_);
  blocks_ = std::bind_front(&RawFile::read_block, file);
  constexpr int max_layer_count = 4;  // a download of a compressed file may be compressed again
  int layer_count = 0;
  while (layer_count < max_layer_count && decompress(name_, blocks_)) ++layer_count;
  if (!encoding_.empty()) {
    blocks_ = transcode_to_utf8(name_, encoding_, std::move(blocks_));
  } else if (layer_count == 0 && offset > 0) {
    block_end_ = file->seek(offset);
    blocks_ = std::bind_front(&RawFile::read_block, file);
  }
}

void InputFile::set_encoding(const std::string& encoding) {
  if (encoding.empty() || ended_) return;
  encoding_ = encoding;
  if (!unread_.empty()) prepend_block(unread_, blocks_);
  blocks_ = transcode_to_utf8(name_, encoding_, std::move(blocks_));
  block_ = unread_ = {};
  block_end_ = 0;
}

void InputFile::seek(const FilePosition& position) {
  ended_ = false;
  block_ = unread_ = {};
  block_end_ = 0;
  checked_bytes_ = position.checked_bytes;
  checksum_ = position.checksum;
  open_blocks(position.offset);
  while (get_offset() < position.offset && !peek().empty())
    consume(std::min<uint64_t>(unread_.size(), position.offset - get_offset()));
  if (get_offset() < position.offset) throw Error("{} has shrunk while it was being read", name_);
}

std::string_view InputFile::peek() {
  if (unread_.empty() && !ended_) {
    add_to_checksum(block_end_);
    block_ = unread_ = blocks_();
    ended_ = block_.empty();
    block_end_ += block_.size();
  }
  return unread_;
}

void InputFile::add_to_checksum(uint64_t end_offset) {
  if (end_offset <= checked_bytes_) return;
  checksum_.add(block_.substr(block_.size() - (block_end_ - checked_bytes_), end_offset - checked_bytes_));
  checked_bytes_ = end_offset;
}

FilePosition InputFile::get_position(uint64_t offset) {
  add_to_checksum(offset);
  return {.offset = offset, .checked_bytes = checked_bytes_, .checksum = checksum_};
}

size_t InputFile::read(std::span<char> to) {
  size_t filled = 0;
  while (filled < to.size() && !peek().empty()) {
    const size_t count = unread_.copy(&to[filled], to.size() - filled);
    consume(count);
    filled += count;
  }
  return filled;
}

FileDigest InputFile::digest() const { return {name_, checked_bytes_, checksum_.hex()}; }

}  // namespace braid
