#pragma once

#include <cstdint>
#include <string>

#include "proto/plan/plan.h"

namespace braid {

// Lists such as 0-3,8.
struct Binding {
  std::string cpus;
  std::string numa_nodes;  // of the memory; empty if that is not bound
};

// Returns the binding of the pinned worker with `rank` on this host: one of the NUMA nodes on which Slurm, a cgroup or
// taskset allows this process to run. NUMA nodes get workers in proportion to their allowed CPUs, and the kernel
// schedules each NUMA node's workers on its CPUs.
Binding compute_binding(uint32_t rank);

// If `plan` pins `node`, binds this process and the memory that this thread touches. Where that is forbidden, as in
// some containers, logs a warning and continues. Returns the binding that the kernel then reports.
Binding bind_to_numa_node(const Plan& plan, NodeId node);

}  // namespace braid
