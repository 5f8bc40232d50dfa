#pragma once

#include "linearroad/datagen/row_file.h"
#include "linearroad/generator/scenario.h"

namespace braid::lr {

// The estimated size of a generated data set.
struct SizeEstimate {
  double rows = 0;
  double csv_row_bytes = 0;
  const Schema* schema = nullptr;

  uint64_t get_bytes(FileFormat format) const;
};

SizeEstimate estimate_traffic_size(const Scenario& scenario, int32_t first_minute = 0);
SizeEstimate estimate_toll_history_size(const Scenario& scenario, Extent extent);
SizeEstimate estimate_segment_history_size(const Scenario& scenario, Extent extent);

}  // namespace braid::lr
