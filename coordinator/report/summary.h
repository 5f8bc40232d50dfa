#pragma once

#include <string>

#include "coordinator/config/topology.h"
#include "coordinator/report/outcome.h"

// Progress and summary text for the user.
namespace braid {

// Sums over all readers.
uint64_t count_input_rows(const Plan& plan, const control::Overview& overview);

// Formats the progress line of an active run.
std::string format_progress(const Plan& plan, const control::Overview& overview);

// Such as "waiting for roads.1, which does not answer": the node that keeps the run from starting or ending.
std::string format_wait_reason(const Plan& plan, const control::Overview& overview);

// For a run that was complete or stopped.
std::string format_summary(const Topology& topology, const Plan& plan, const Outcome& outcome);

// Combines the reader's counts, the bytes of all snapshots, the longest pauses of any node, and a failure with its
// node.
CheckpointMetrics aggregate_checkpoint_metrics(const Plan& plan, const control::Overview& overview);

}  // namespace braid
