#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>

#include "proto/bytes.h"

namespace braid {

// Passes large blocks between the nodes of one host without copying. A socket would copy each block twice, which costs
// about as much as parsing its rows.
//
// A node allocates in its own shared-memory segment, and sends a handle instead of the block. Each block has a
// cross-process reference count, and its memory is reused once that is 0. A segment is freed when the last attached
// process exits, even by a crash. Not thread-safe, but any thread may release a block, even after this is destroyed.
class SharedBlocks {
 public:
  static constexpr size_t min_block_bytes = 16 << 10;
  // Four times a busy node's credit. Only the touched pages use memory.
  static constexpr size_t segment_bytes = 64 << 20;

  struct BlockHandle {
    int segment = 0;
    uint64_t segment_nonce = 0;  // distinguishes the segment from a later one with the same ID
    uint64_t offset = 0;
    uint64_t size = 0;
  };

  // Returns shared memory, which `export_block` need not copy, if available, and otherwise heap memory.
  Bytes allocate(size_t size);
  // The handle references `block` until it is imported, once. Returns nullopt if `block` is small or the segment full.
  std::optional<BlockHandle> export_block(const Bytes& block);
  // Returns nullopt if the segment no longer exists. Throws if `handle` is malformed.
  std::optional<Bytes> import_block(const BlockHandle& handle);

 private:
  class Segment;
  struct BlockReference;

  std::optional<Bytes> try_allocate(size_t size);

  std::shared_ptr<Segment> own_segment_;
  std::map<size_t, size_t> allocated_;  // offset and size of each block in `own_segment_`
  std::map<int, std::shared_ptr<Segment>> attached_;
};

}  // namespace braid
