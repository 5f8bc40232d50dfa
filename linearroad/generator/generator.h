#pragma once

#include <memory>

#include "linearroad/generator/scenario.h"
#include "proto/row_source.h"

// Synthetic input. Each source produces the same rows for the same scenario, on any machine.
namespace braid::lr {

// A generator ends a batch at this row count.
constexpr size_t generated_batch_rows = 1 << 16;

// Rows of lr.events.
std::unique_ptr<RowSource> generate_traffic(const Scenario& scenario);

// Every request in the scenario's traffic has the same answer with Extent::asked as with Extent::full.
std::unique_ptr<RowSource> generate_toll_history(const Scenario& scenario, Extent extent);
std::unique_ptr<RowSource> generate_segment_history(const Scenario& scenario, Extent extent);

}  // namespace braid::lr
