#include "runtime/transport/shared_blocks.h"

#include <sys/shm.h>

#include <atomic>
#include <cstring>
#include <random>

#include "proto/error.h"

namespace braid {
namespace {

// A segment begins with a cache line for its nonce, and each block follows a cache line for its reference count.
constexpr size_t cache_line_bytes = 64;

constexpr size_t get_next_block_offset(size_t end) {
  return (end + cache_line_bytes - 1) / cache_line_bytes * cache_line_bytes + cache_line_bytes;
}

}  // namespace

// Uses System V shared memory, which needs no path and is not limited by the size of /dev/shm (small in a container).
class SharedBlocks::Segment {
 public:
  // `attach` and `create` return null on failure.
  static std::shared_ptr<Segment> attach(int id) {
    shmid_ds status{};
    if (shmctl(id, IPC_STAT, &status) != 0 || status.shm_segsz != segment_bytes) return nullptr;
    void* start = shmat(id, nullptr, 0);
    return reinterpret_cast<intptr_t>(start) == -1 ? nullptr : std::make_shared<Segment>(id, start);
  }
  static std::shared_ptr<Segment> create() {
    const int id = shmget(IPC_PRIVATE, segment_bytes, 0600 | SHM_NORESERVE);
    std::shared_ptr<Segment> segment = attach(id);
    shmctl(id, IPC_RMID, nullptr);
    if (segment) segment->get_nonce() = std::random_device()();
    return segment;
  }

  Segment(int id, void* start) : id_(id), start_(static_cast<std::byte*>(start)) {}
  Segment(const Segment&) = delete;
  Segment& operator=(const Segment&) = delete;
  ~Segment() { shmdt(start_); }

  int get_id() const { return id_; }
  std::byte* at(size_t offset) const { return start_ + offset; }
  uint64_t& get_nonce() const { return *reinterpret_cast<uint64_t*>(start_); }
  std::atomic_ref<uint32_t> get_reference_count(size_t offset) const {
    return std::atomic_ref(*reinterpret_cast<uint32_t*>(at(offset - cache_line_bytes)));
  }

 private:
  int id_;
  std::byte* start_;
};

// One reference to a block, used as the deleter of its bytes.
struct SharedBlocks::BlockReference {
  Bytes make_bytes(size_t size) const { return {std::shared_ptr<std::byte[]>(segment->at(offset), *this), size}; }
  void operator()(std::byte* /*block*/) const { --segment->get_reference_count(offset); }

  std::shared_ptr<Segment> segment;
  size_t offset;
};

// First fit, so that few pages are ever touched.
std::optional<Bytes> SharedBlocks::try_allocate(size_t size) {
  if (size < min_block_bytes) return std::nullopt;
  if (!own_segment_) own_segment_ = Segment::create();
  if (!own_segment_) return std::nullopt;

  std::erase_if(allocated_, [this](const auto& block) { return own_segment_->get_reference_count(block.first) == 0; });
  size_t offset = get_next_block_offset(cache_line_bytes);
  for (const auto& [used_offset, used_size] : allocated_) {
    if (get_next_block_offset(offset + size) <= used_offset) break;
    offset = get_next_block_offset(used_offset + used_size);
  }
  if (offset + size > segment_bytes) return std::nullopt;
  allocated_.emplace(offset, size);
  own_segment_->get_reference_count(offset) = 1;
  return BlockReference{own_segment_, offset}.make_bytes(size);
}

Bytes SharedBlocks::allocate(size_t size) {
  std::optional<Bytes> shared = try_allocate(size);
  return shared ? *std::move(shared) : Bytes::allocate(size);
}

std::optional<SharedBlocks::BlockHandle> SharedBlocks::export_block(const Bytes& block) {
  if (const BlockReference* reference = std::get_deleter<BlockReference>(block.data);
      reference && reference->segment->at(reference->offset) == block.data.get()) {
    ++reference->segment->get_reference_count(reference->offset);
    return BlockHandle{reference->segment->get_id(), reference->segment->get_nonce(), reference->offset, block.size};
  }
  const std::optional<Bytes> copy = try_allocate(block.size);
  if (!copy) return std::nullopt;
  std::memcpy(copy->data.get(), block.data.get(), block.size);
  return export_block(*copy);
}

std::optional<Bytes> SharedBlocks::import_block(const BlockHandle& handle) {
  if (handle.offset < get_next_block_offset(cache_line_bytes) || handle.offset % cache_line_bytes != 0 ||
      handle.size > segment_bytes || handle.offset > segment_bytes - handle.size) {
    throw Error("a message is damaged: invalid shared block of {} bytes at offset {}", handle.size, handle.offset);
  }
  std::shared_ptr<Segment>& segment = attached_[handle.segment];
  if (!segment) segment = Segment::attach(handle.segment);
  if (!segment || segment->get_nonce() != handle.segment_nonce) return std::nullopt;
  return BlockReference{segment, handle.offset}.make_bytes(handle.size);
}

}  // namespace braid
