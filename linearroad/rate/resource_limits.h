#pragma once

#include "linearroad/rate/resource_monitor.h"
#include "linearroad/rate/search.h"

namespace braid::lr {

ResourceLimits compute_resource_limits(const RateOptions& options, const Budget& budget);

// Estimates the disk space of a full run's answers and checkpoints.
double estimate_run_bytes_per_xway(const RateOptions& options, Store store);

}  // namespace braid::lr
