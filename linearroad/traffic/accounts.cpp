#include "linearroad/traffic/accounts.h"

#include "proto/error.h"

namespace braid::lr {

int64_t checked_add(int64_t a, int64_t b) {
  int64_t sum = 0;
  if (__builtin_add_overflow(a, b, &sum)) throw Error("balance overflow: {} + {} does not fit in 64 bits", a, b);
  return sum;
}

void Accounts::charge(uint32_t vid, int64_t toll) {
  const size_t shard = get_shard_index(vid);
  IdTable<Balance>& table = shards_[shard];
  // Shards fill at the same rate. Different growth factors keep them from rehashing at the same time.
  if (table.needs_rehash()) table.rebuild(25 + shard % 32, [](const Balance& /*any*/) { return true; });

  // A new account counts as an empty slot until its amount is set below.
  uint32_t& amount = table.find_or_add(table.prefetch_home(vid), vid, [] { return Balance{}; }).amount;
  if (amount + toll < Balance::too_large) {
    amount += toll;
    return;
  }
  int64_t& large = large_balances_[shard].try_emplace(vid, amount).first->second;
  large = checked_add(large, toll);
  amount = Balance::too_large;
}

int64_t Accounts::get_balance(uint32_t vid) {
  IdTable<Balance>& table = shards_[get_shard_index(vid)];
  const uint32_t amount = table.find(table.prefetch_home(vid), vid).amount;
  return amount == Balance::too_large ? large_balances_[get_shard_index(vid)].at(vid) : amount;
}

}  // namespace braid::lr
