#pragma once

#include "coordinator/planner/plan_builder.h"

namespace braid {

// The value of `multiply` in `read_stage`.
uint32_t read_copy_count(const ConfigNode& read_stage);

// Plans how `read_stage` multiplies the input and the histories. Strides that are not configured are computed by
// reading all of those sources.
Multiplication plan_multiplication(const PlanBuilder& builder, const ConfigNode& read_stage);

}  // namespace braid
