#include "tests/simulation/declared_run.h"

#include <algorithm>

#include "coordinator/planner/planner.h"
#include "tests/simulation/fault_injection.h"
#include "tests/simulation/simulation.h"
#include "tests/support/files.h"

namespace braid::test {

DeclaredRun::DeclaredRun(const std::string& topology, const std::string& input, uint64_t seed, const Catalog& catalog,
                         int fault_count) {
  const ScratchDirectory directory;
  const Topology loaded = Topology::load(directory.write("topology.yaml", "params: {input: }\n" + topology),
                                         {"input=" + directory.write("input", input)});
  Plan plan = make_plan(loaded, catalog, 2);
  uint64_t step_count = 1;
  if (fault_count > 0) {
    plan.recovery = make_eager_recovery_plan();
    // Otherwise the reader would end before the first checkpoint.
    for (NodePlan& node : plan.nodes) {
      if (auto* reader = std::get_if<ReaderPlan>(&node.role)) reader->max_batch_rows = 2;
    }
    for (LinkPlan& link : plan.links) link.credit_bytes = std::min<uint64_t>(link.credit_bytes, 700);
    const ScratchDirectory dry_run_directory;
    Simulation dry_run(plan, catalog, dry_run_directory.path(), seed);
    dry_run.run();
    step_count = dry_run.get_step_count() / 2;
  }
  Simulation simulation(plan, catalog, directory.path(), seed);
  FaultInjection failures(simulation, seed, step_count);
  failures.run(fault_count);
  restore_count = failures.get_restore_count();
  counters = simulation.get_counters();
  for (const NodePlan& node : plan.nodes) {
    if (const WriterPlan* writer = get_writer(node)) files[writer->file] = read_file(directory / writer->file);
  }
}

std::vector<std::string> DeclaredRun::get_sorted_lines(const std::string& file) const {
  std::vector<std::string> lines = split_lines(files.at(file));
  std::sort(lines.begin() + 1, lines.end());
  return lines;
}

}  // namespace braid::test
