#pragma once

#include "coordinator/planner/plan_builder.h"

namespace braid {

// Assigns each node a host. The reader and the writers run on the coordinator's host, where the input and the run
// directory are, and a query node runs with its shard. Other stages are distributed in proportion to the hosts' slots.
// `place` overrides a stage's hosts.
void assign_hosts(PlanBuilder& builder);

// Returns the index of the reader's host, which does not depend on the plan.
size_t get_reader_host(const Cluster& cluster, const ConfigNode& topology);

}  // namespace braid
