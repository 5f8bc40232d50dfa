#pragma once

#include <format>
#include <string>
#include <vector>

#include "coordinator/planner/planner.h"
#include "linearroad/plugin/catalog.h"

namespace braid::test {

using Assignments = std::vector<std::string>;

inline std::string make_assignment(std::string_view name, const auto& value) {
  return std::format("{}={}", name, value);
}

inline const Catalog& get_linear_road_catalog() {
  static const Catalog functions = [] {
    Catalog all;
    lr::add_functions(all);
    return all;
  }();
  return functions;
}

inline Plan make_linear_road_plan(const Assignments& assignments) {
  return make_plan(Topology::load(BRAID_SOURCE_DIR "/deploy/linear-road.yaml", assignments), get_linear_road_catalog(),
                   2);
}

// One new vehicle every second.
inline std::string make_sparse_traffic(int first_time, int seconds) {
  std::string text;
  for (int time = first_time; time < first_time + seconds; ++time)
    text += std::format("0,{0},{0},30,0,0,0,5,26400,-1,-1,-1,-1,-1,-1\n", time);
  return text;
}

}  // namespace braid::test
