#include "runtime/process/cpu_affinity.h"

#include <hwloc.h>
#include <sched.h>

#include <algorithm>
#include <array>
#include <memory>
#include <vector>

#include "proto/error.h"
#include "proto/plan/load_balancer.h"
#include "runtime/logging/log.h"

namespace braid {
namespace {

using Bitmap = std::unique_ptr<hwloc_bitmap_s, void (*)(hwloc_bitmap_t)>;
using Machine = std::unique_ptr<hwloc_topology, void (*)(hwloc_topology_t)>;

constexpr int thread_membind_flags = HWLOC_MEMBIND_BYNODESET | HWLOC_MEMBIND_THREAD;

Bitmap make_bitmap() { return {hwloc_bitmap_alloc(), hwloc_bitmap_free}; }

std::string format_bitmap(hwloc_const_bitmap_t bitmap) {
  std::array<char, 4096> text{};
  hwloc_bitmap_list_snprintf(text.data(), text.size(), bitmap);
  return text.data();
}

// Queries the kernel directly, since most nodes have no other use for the hwloc topology.
std::string get_allowed_cpu_list() {
  std::array<cpu_set_t, 8> allowed{};
  sched_getaffinity(0, sizeof allowed, allowed.data());
  const Bitmap cpus = make_bitmap();
  for (size_t cpu = 0; cpu < allowed.size() * CPU_SETSIZE; ++cpu) {
    if (CPU_ISSET_S(cpu, sizeof allowed, allowed.data())) hwloc_bitmap_set(cpus.get(), cpu);
  }
  return format_bitmap(cpus.get());
}

Machine load_allowed_topology() {
  hwloc_topology_t topology = nullptr;
  hwloc_topology_init(&topology);
  Machine machine(topology, hwloc_topology_destroy);
  hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_IS_THISSYSTEM | HWLOC_TOPOLOGY_FLAG_RESTRICT_TO_CPUBINDING);
  if (hwloc_topology_load(topology) != 0) throw Error("cannot read this machine's topology: {}", errno_text());
  return machine;
}

// Where CPUs have a second kind of memory, such as HBM or CXL, it is a later NUMA node with the same CPUs.
const hwloc_obj& select_numa_node(const Machine& machine, uint32_t rank) {
  std::vector<hwloc_obj_t> nodes;
  std::vector<WeightedLoad> loads;
  const Bitmap seen = make_bitmap();
  for (hwloc_obj_t node = hwloc_get_obj_by_type(machine.get(), HWLOC_OBJ_NUMANODE, 0); node != nullptr;
       node = node->next_cousin) {
    if (hwloc_bitmap_isincluded(node->cpuset, seen.get()) != 0) continue;
    hwloc_bitmap_or(seen.get(), seen.get(), node->cpuset);
    nodes.push_back(node);
    loads.push_back({static_cast<uint64_t>(hwloc_bitmap_weight(node->cpuset))});
  }
  if (nodes.empty()) return *hwloc_get_root_obj(machine.get());
  for (uint32_t earlier = 0; earlier < rank; ++earlier) assign_least_loaded(loads);
  return *nodes[assign_least_loaded(loads)];
}

std::string get_bound_numa_nodes(const Machine& machine) {
  const Bitmap nodes = make_bitmap();
  hwloc_membind_policy_t policy{};
  const bool succeeded = hwloc_get_membind(machine.get(), nodes.get(), &policy, thread_membind_flags) == 0;
  return succeeded && policy == HWLOC_MEMBIND_BIND ? format_bitmap(nodes.get()) : "";
}

bool is_pinned(const NodePlan& node) {
  const auto* worker = std::get_if<WorkerPlan>(&node.role);
  return worker != nullptr && worker->pin;
}

}  // namespace

Binding compute_binding(uint32_t rank) {
  const Machine machine = load_allowed_topology();
  const hwloc_obj& numa_node = select_numa_node(machine, rank);
  return {format_bitmap(numa_node.cpuset), format_bitmap(numa_node.nodeset)};
}

Binding bind_to_numa_node(const Plan& plan, NodeId node) {
  if (!is_pinned(plan.nodes[node])) return {get_allowed_cpu_list()};
  const uint32_t rank = std::count_if(plan.nodes.begin(), plan.nodes.begin() + node, [&](const NodePlan& other) {
    return is_pinned(other) && other.host == plan.nodes[node].host;
  });
  const Machine machine = load_allowed_topology();
  const hwloc_obj& numa_node = select_numa_node(machine, rank);
  // Without the strict flag, memory spills to another node when this one is full.
  if (hwloc_set_cpubind(machine.get(), numa_node.cpuset, HWLOC_CPUBIND_PROCESS) == 0 &&
      hwloc_set_membind(machine.get(), numa_node.nodeset, HWLOC_MEMBIND_BIND, thread_membind_flags) == 0) {
    log::info("bound to NUMA node {}, with CPUs {}", format_bitmap(numa_node.nodeset), format_bitmap(numa_node.cpuset));
  } else {
    const std::string error_text = errno_text();
    log::warn("cannot bind to NUMA node {}: {}", format_bitmap(numa_node.nodeset), error_text);
  }
  return {get_allowed_cpu_list(), get_bound_numa_nodes(machine)};
}

}  // namespace braid
