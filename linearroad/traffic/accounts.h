#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <unordered_map>

#include "linearroad/traffic/id_table.h"

namespace braid::lr {

// Each vehicle's total charges. Only a vehicle with a nonzero balance uses memory.
class Accounts {
 public:
  // Many tables, so that growing or saving one is a short pause and takes little extra memory.
  static constexpr size_t shard_count = 256;

  void prefetch(uint32_t vid) { shards_[get_shard_index(vid)].prefetch_home(vid); }
  // `toll` must be positive.
  void charge(uint32_t vid, int64_t toll);
  int64_t get_balance(uint32_t vid);
  void persist_shard(size_t shard, auto& state) { state(shards_[shard], large_balances_[shard]); }

 private:
  struct Balance {
    static constexpr size_t max_load_percent = 80;
    static constexpr size_t spare_slots = 0;
    static constexpr uint32_t too_large = std::numeric_limits<uint32_t>::max();

    bool is_empty() const { return amount == 0; }
    uint32_t amount;
  };

  static size_t get_shard_index(uint32_t vid) { return hash_id(vid) % shard_count; }

  std::array<IdTable<Balance>, shard_count> shards_;
  std::array<std::unordered_map<uint32_t, int64_t>, shard_count> large_balances_;
};

// Throws on overflow.
int64_t checked_add(int64_t a, int64_t b);

}  // namespace braid::lr
