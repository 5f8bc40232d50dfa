#pragma once

#include <vector>

#include "coordinator/planner/plan_builder.h"

// The `databases:` section of a topology.
namespace braid {

// Returns a path for `open_rows`. Throws if `source` is a pipe.
std::string get_history_path(const PlanBuilder& builder, const ConfigNode& source);

// Checks every database, used or not.
void check_databases(const ConfigNode& topology);

// Returns the entry of `databases:` that `name` refers to.
ConfigNode find_database(const ConfigNode& topology, const ConfigNode& name);

// Returns the shard nodes of `database`. The first call adds them to the plan.
std::vector<NodeId> get_or_add_shard_nodes(PlanBuilder& builder, const ConfigNode& database);

// Adds `history`, which the setting `source` names, to those of the shard.
void add_shard_history(ShardPlan& shard, const HistoryPlan& history, const ConfigNode& source);

// Assigns each host's data directories to its managed servers round-robin. Call after `assign_hosts`.
void assign_data_directories(PlanBuilder& builder);

// Divides each server's connections among the nodes that query it. Call after all stages are added.
void distribute_connections(PlanBuilder& builder);

}  // namespace braid
