#include "proto/wire/barrier.h"

#include <algorithm>

namespace braid {

uint64_t find_latest_complete_checkpoint(const Plan& plan,
                                         const std::vector<std::vector<uint64_t>>& checkpoints_by_node) {
  uint64_t latest = 0;
  // No barrier reaches a node without links, so it has no snapshots.
  for (const uint64_t checkpoint : checkpoints_by_node.front()) {
    const auto has_snapshot = [&](const LinkPlan& link) {
      return std::ranges::count(checkpoints_by_node[link.to], checkpoint) > 0;
    };
    if (std::ranges::all_of(plan.links, has_snapshot)) latest = std::max(latest, checkpoint);
  }
  return latest;
}

}  // namespace braid
