#pragma once

#include <cstdint>
#include <span>

namespace braid {

// A target that processes are assigned to, such as a host or a NUMA node.
struct WeightedLoad {
  uint64_t capacity = 0;
  uint64_t taken = 0;

  bool is_less_loaded_than(const WeightedLoad& other) const { return taken * other.capacity < other.taken * capacity; }
};

// Assigns one unit to the least loaded of `loads`, the first on a tie, and returns its index. So each gets one before
// any gets two, and none is over its capacity while another is under. No capacity may be 0.
inline size_t assign_least_loaded(std::span<WeightedLoad> loads) {
  size_t least_loaded = 0;
  for (size_t i = 1; i < loads.size(); ++i) {
    if (loads[i].is_less_loaded_than(loads[least_loaded])) least_loaded = i;
  }
  ++loads[least_loaded].taken;
  return least_loaded;
}

}  // namespace braid
