#pragma once

#include <string>
#include <vector>

#include "coordinator/config/topology.h"
#include "coordinator/report/outcome.h"

// The late rows and the partial results of a run's aggregates.
namespace braid {

struct SideOutput {
  std::string stage;
  uint64_t row_count = 0;
  std::string destination;  // a file, or a stream that a stage consumes
  // Of late rows: the smallest `lateness`, in whole seconds, that keeps them all. Empty if that exceeds max_duration.
  std::string required_lateness;
};

// These omit the stages that have no such rows.
std::vector<SideOutput> find_late_rows(const Topology& topology, const Plan& plan, const control::Overview& overview);
std::vector<SideOutput> find_partial_results(const Plan& plan, const control::Overview& overview);

}  // namespace braid
