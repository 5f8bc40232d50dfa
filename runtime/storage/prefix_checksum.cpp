#include "runtime/storage/prefix_checksum.h"

#include <algorithm>
#include <array>
#include <fstream>

namespace braid {

// Stored checksums depend on this size.
constexpr size_t checksum_block_bytes = 64 << 10;

void PrefixChecksum::add(std::string_view bytes) {
  while (!bytes.empty()) {
    const std::string_view head = bytes.substr(0, checksum_block_bytes - block_bytes_);
    bytes.remove_prefix(head.size());
    block_checksum_.add(head);
    block_bytes_ += head.size();
    if (block_bytes_ == checksum_block_bytes) *this = PrefixChecksum(State{state_.bytes + block_bytes_, get_value()});
  }
}

void PrefixChecksum::add_file(const std::filesystem::path& path, uint64_t end_offset) {
  std::ifstream file(path, std::ios::binary);
  std::string buffer(checksum_block_bytes, '\0');
  uint64_t offset = state_.bytes + block_bytes_;
  for (file.seekg(static_cast<std::streamoff>(offset)); file && offset < end_offset; offset += file.gcount()) {
    file.read(buffer.data(), static_cast<std::streamsize>(std::min(buffer.size(), end_offset - offset)));
    add(std::string_view(buffer).substr(0, file.gcount()));
  }
}

uint64_t PrefixChecksum::get_value() const {
  return compute_checksum(get_bytes(std::array{state_.checksum, block_checksum_.value()}));
}

}  // namespace braid
