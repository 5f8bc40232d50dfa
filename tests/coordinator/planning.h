#pragma once

#include "coordinator/planner/planner.h"
#include "linearroad/plugin/catalog.h"
#include "tests/support/sandbox.h"

namespace braid::test {

inline Plan load_plan(const std::string& topology, const Arguments& assignments, uint32_t cpus = 2) {
  Catalog catalog;
  lr::add_functions(catalog);
  return make_plan(Topology::load(topology, assignments), catalog, cpus);
}

inline std::string get_plan_error(const std::string& topology, const Arguments& assignments) {
  try {
    load_plan(topology, assignments);
  } catch (const UsageError& error) {
    return error.what();
  }
  return "(accepted)";
}

}  // namespace braid::test
