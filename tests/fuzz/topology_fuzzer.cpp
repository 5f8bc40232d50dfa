#include "coordinator/planner/planner.h"
#include "linearroad/plugin/catalog.h"
#include "tests/fuzz/fuzzing.h"

using namespace braid;
using namespace braid::test;

namespace {

// Planning would read the input for its strides, and generated input can be of any length.
bool uses_multiplication(const Topology& topology) {
  for (const ConfigNode& stage : topology.root["stages"].get_entries()) {
    if (stage["multiply"].is_set() && stage["multiply"].scalar != "1") return true;
  }
  return false;
}

}  // namespace

// Loads and plans a topology, with Linear Road's functions instead of any plug-in that the topology names. Nothing is
// started.
extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  Catalog catalog;
  lr::add_functions(catalog);
  try {
    const Topology topology = Topology::load(write_memory_file({data, size}), {});
    if (uses_multiplication(topology)) return 0;
    const Plan plan = make_plan(topology, catalog, 2);
    for (const LinkPlan& link : plan.links) require(std::max(link.from, link.to) < plan.nodes.size());
  } catch (const Error&) {
    return 0;
  }
  return 0;
}
