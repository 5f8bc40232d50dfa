#pragma once

#include "linearroad/sweep/measurement.h"

namespace braid::lr {

// What a sweep has measured so far.
struct Results {
  Grid grid;
  std::vector<std::vector<Measurement>> runs;  // of each point
  std::string_view status = "running";         // then "complete" or "interrupted"
};

// Formats a table with one line per point.
std::string format_results_table(const Results& results);

// Writes or replaces sweep.csv, sweep.json and sweep.html in `options.out`.
void write_results(const Results& results, const SweepOptions& options);

}  // namespace braid::lr
