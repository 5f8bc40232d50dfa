#pragma once

#include <memory>
#include <string>
#include <vector>

#include "dbnode/store/store.h"

// The subcommands of `braid db`.
namespace braid {

using ShardStores = std::vector<std::unique_ptr<ShardStore>>;

void list_shards(const ShardStores& stores);
// Loads, in parallel, every shard that `braid run` would need with these arguments.
void load_shards(const std::vector<std::string>& topology_and_parameters);
// Checks the shards in `names`, or all if `names` is empty. Returns false if one is damaged or cannot be checked.
bool check_shards(const ShardStores& stores, const std::vector<std::string>& names);
// Removes the shards in `names`, or all if `names` is empty.
void remove_shards(const ShardStores& stores, const std::vector<std::string>& names);

}  // namespace braid
