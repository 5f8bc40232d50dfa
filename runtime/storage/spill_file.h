#pragma once

#include <filesystem>
#include <optional>

#include "proto/bytes.h"
#include "runtime/os/file_descriptor.h"

namespace braid {

// An unlinked temporary file for blocks that do not fit in memory. It is created by the first `put`, and removed when
// every block has been taken. Both methods block, and throw on an I/O error.
class SpillFile {
 public:
  struct Extent {
    uint64_t offset;
    uint64_t bytes;
  };

  explicit SpillFile(std::filesystem::path directory) : directory_(std::move(directory)) {}

  Extent put(const Bytes& block);
  // Call once for each `extent` that `put` returned.
  Bytes take(Extent extent);

 private:
  void create_file();
  // Calls `transfer`, which is pread or pwrite, until all of `block` is transferred at `offset`.
  void transfer_block(auto transfer, const Bytes& block, uint64_t offset) const;

  std::filesystem::path directory_;
  std::optional<FileDescriptor> file_;
  uint64_t end_offset_ = 0;
  uint64_t block_count_ = 0;
};

}  // namespace braid
