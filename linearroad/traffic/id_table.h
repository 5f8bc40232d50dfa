#pragma once

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <utility>
#include <vector>

#include "linearroad/traffic/huge_pages.h"

namespace braid::lr {

// Spreads ids evenly, whether they are dense, strided or random.
constexpr uint32_t hash_id(uint32_t id) {
  const uint64_t product = id * 0x9e3779b97f4a7c15;
  return (product ^ product >> 29) * 0xbf58476d1ce4e5b9 >> 32;
}

// A hash table from 32-bit ids to small values, for tables that are far larger than any cache.
//
// A bucket is one cache line, and is searched without a branch. Most ids are in their home bucket, so prefetching that
// hides the cost of a lookup. The table can have any size, and so stays dense. Nothing is erased in place: `rebuild`
// drops obsolete values, and resizes. Until then, pointers to buckets and values stay valid.
//
// `is_empty()` must be true for Value{}, and false for every stored value.
template <class Value>
class IdTable {
 public:
  static constexpr size_t line_bytes = 64;
  static constexpr size_t slots = line_bytes / (sizeof(uint32_t) + sizeof(Value));

  // Slots fill from the first, and a full bucket overflows into the next.
  struct alignas(line_bytes) Bucket {
    std::array<uint32_t, slots> ids;
    std::array<Value, slots> values;
  };

  // Prefetches and returns the home bucket of `id`.
  Bucket* prefetch_home(uint32_t id) {
    Bucket* home = &buckets_[get_home_index(id)];
    prefetch(home);
    return home;
  }

  // Returns the slot of `id` in `home`, or `slots` if absent. Id 0 is always reported absent, since empty slots have
  // it.
  static size_t find_home_slot(const Bucket& home, uint32_t id) { return id == 0 ? slots : find_slot(home, id); }

  static void prefetch(const Bucket* bucket) {
    __builtin_prefetch(bucket, 1);
    asm volatile("");  // or else GCC drops a call that does nothing but prefetch
  }

  // Returns the value of `id`, inserting `make()` if there is none.
  template <class Make>
  Value& find_or_add(Bucket* home, uint32_t id, Make make) {
    const auto [bucket, slot] = search(home, id);
    if (bucket->values[slot].is_empty()) {
      bucket->ids[slot] = id;
      bucket->values[slot] = make();
      ++size_;
    }
    return bucket->values[slot];
  }

  // Returns an empty value if `id` is absent.
  const Value& find(Bucket* home, uint32_t id) {
    const auto [bucket, slot] = search(home, id);
    return bucket->values[slot];
  }

  // Once this is true, at most Value::spare_slots more ids may be added before `rebuild`.
  bool needs_rehash() const { return size_ >= max_size_; }

  // Keeps the values that satisfy `keep_predicate`, with capacity for `growth_percent` more before the next rehash.
  template <class Predicate>
  void rebuild(size_t growth_percent, Predicate keep_predicate) {
    // Which slots are in use cannot be predicted, so they are gathered without a branch.
    std::vector<std::pair<uint32_t, Value>> kept(size_ + 1);
    size_ = 0;
    for (const Bucket& bucket : buckets_) {
      for (size_t slot = 0; slot < slots; ++slot) {
        kept[size_] = {bucket.ids[slot], bucket.values[slot]};
        size_ += int{!bucket.values[slot].is_empty()} & int{keep_predicate(bucket.values[slot])};
      }
    }
    kept.resize(size_);
    const size_t capacity = size_ + size_ * growth_percent / 100 + 1;
    allocate(round_up_size((capacity * 100 / Value::max_load_percent + Value::spare_slots) / slots + 2));
    max_size_ = (bucket_count_ * slots - Value::spare_slots) * Value::max_load_percent / 100;

    std::vector<uint8_t> used(buckets_.size());
    for (const auto& [id, value] : kept) {
      size_t index = get_home_index(id);
      while (used[index] == slots) index = (index + 1) % buckets_.size();
      buckets_[index].ids[used[index]] = id;
      buckets_[index].values[used[index]++] = value;
    }
  }

  void persist(auto& state) {
    uint64_t count = bucket_count_;
    state(size_, max_size_, count);
    if (count != bucket_count_) allocate(count);
    state.raw(buckets_.data(), count * sizeof(Bucket));
  }

 private:
  size_t get_home_index(uint32_t id) const { return hash_id(id) * bucket_count_ >> 32; }

  static size_t find_slot(const Bucket& bucket, uint32_t id) {
#ifdef __SSE2__
    uint32_t matches = 1 << slots;
    for (size_t slot = 0; slot < slots; slot += 4) {
      const __m128i id_vector = _mm_load_si128(reinterpret_cast<const __m128i*>(&bucket.ids[slot]));
      matches |= _mm_movemask_ps(_mm_castsi128_ps(_mm_cmpeq_epi32(id_vector, _mm_set1_epi32(static_cast<int>(id)))))
                 << slot;
    }
    return std::countr_zero(matches);
#else
    return std::ranges::find(bucket.ids, id) - bucket.ids.begin();
#endif
  }

  // Returns the slot that holds `id`, or else the first empty slot.
  std::pair<Bucket*, size_t> search(Bucket* bucket, uint32_t id) {
    for (;; bucket = bucket == &buckets_.back() ? buckets_.data() : bucket + 1) {
      if (const size_t slot = find_slot(*bucket, id); slot < slots) return {bucket, slot};
      size_t used = 0;
      for (const Value& value : bucket->values) used += !value.is_empty();
      if (used < slots) return {bucket, used};
    }
  }

  // Rounds up to five significant bits. With thousands of distinct free sizes, malloc spends its time sorting them.
  static size_t round_up_size(size_t count) {
    const size_t unit = std::max<size_t>(std::bit_floor(count) / 16, 1);
    return (count + unit - 1) / unit * unit;
  }

  void allocate(size_t count) {
    buckets_ = std::vector<Bucket>();
    buckets_.reserve(count);
    if (count * line_bytes >= 16 << 10) prefer_huge_pages(buckets_.data(), count * line_bytes);
    buckets_.resize(count);
    bucket_count_ = count;
  }

  std::vector<Bucket> buckets_ = std::vector<Bucket>(1);
  uint64_t bucket_count_ = 1;
  size_t size_ = 0;
  size_t max_size_ = 0;
};

}  // namespace braid::lr
