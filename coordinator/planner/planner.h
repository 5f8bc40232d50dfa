#pragma once

#include "coordinator/config/cluster.h"
#include "coordinator/config/topology.h"
#include "proto/catalog.h"
#include "proto/plan/plan.h"

namespace braid {

// Plans every node and link, with `auto` sized for the hosts' slots; this host has `cpus` CPUs. Starts no process and
// loads no plug-in:
//
//   const Topology topology = Topology::load("deploy/linear-road.yaml", {"input=cars.csv", "workers=9"});
//   const Plan plan = make_plan(topology, topology.load_catalog(), allowed_cpus());
//
// Throws a UsageError with the source location of the first invalid setting.
Plan make_plan(const Topology& topology, const Catalog& catalog, uint32_t cpus);

// Plans for `cluster`, which may include properties that the gateways reported. Computing strides reads the entire
// input, so they are reused from `earlier` if it is not null.
Plan make_plan(const Topology& topology, const Catalog& catalog, const Cluster& cluster, const Plan* earlier = nullptr);

// Returns the values of `auto` settings on `cluster`.
Sizing get_sizing(const Topology& topology, const Cluster& cluster);

}  // namespace braid
