#pragma once

#include <functional>
#include <string>

#include "dbnode/store/store.h"
#include "proto/catalog.h"
#include "proto/plan/plan.h"

namespace braid {

using ShowProgress = std::function<void(const std::string&)>;

// Returns the manifest that a shard of `histories` must satisfy. Each source file is hashed, unless one of `known` has
// its stamp. Users' own tables are ignored.
Manifest describe_required_shard(const std::vector<HistoryPlan>& histories, uint32_t shard, uint32_t shard_count,
                                 const Multiplication& multiplication, const Catalog& catalog,
                                 const std::vector<Manifest>& known);

// Creates and loads the tables of `manifest` in parallel, and returns it with their digests and sizes. `show_progress`
// is called on the calling thread.
Manifest load_shard(Manifest manifest, const ShardLocation& location, const Catalog& catalog,
                    const ShowProgress& show_progress);

struct ProvidedShard {
  Manifest manifest;
  bool loaded = false;  // by this call, not by an earlier run
};

// Returns a stored shard that satisfies the shard node `node`, loading it first if `store` has none.
ProvidedShard provide_shard(ShardStore& store, const Plan& plan, const NodePlan& node, const Catalog& catalog,
                            const ShowProgress& show_progress);

}  // namespace braid
