#pragma once

#include <map>

#include "linearroad/rate/progress_log.h"
#include "linearroad/sweep/grid.h"
#include "linearroad/sweep/sweep.h"

namespace braid::lr {

// One run of one point.
struct Measurement {
  // From best to worst. An unjudged run was on time, but its answers were not validated.
  enum class Result { passed, unjudged, late, wrong, failed };

  struct Stage {
    std::string name;
    int nodes = 0;
    double cpu_seconds = 0;
  };

  // True if the run completed with no wrong answer, so that its metrics are comparable.
  bool is_valid() const { return result <= Result::late; }
  double get_rows_per_second() const { return seconds > 0 ? static_cast<double>(rows) / seconds : 0; }

  std::string directory;  // relative to the sweep's directory
  Result result = Result::failed;
  bool validated = false;
  std::string cause;  // of a wrong or failed run, or of a recovery

  // The remaining members are set if the run wrote a report, and may be partial. Response times cover all outputs.
  bool reported = false;
  uint64_t rows = 0;
  double seconds = 0;
  double startup_seconds = 0;
  uint64_t late = 0;
  int64_t p99_ms = 0;  // the highest
  int64_t worst_ms = 0;
  int64_t deadline_ms = 0;  // the shortest, or 0 for none
  std::map<int64_t, int64_t> worst_ms_by_minute;
  std::vector<Stage> stages;
};

std::string_view get_name(Measurement::Result result);

// Runs `point` in the sweep's new subdirectory `directory`, and validates the answers. Failures, including an
// interruption, are returned in the result.
Measurement measure_point(const Point& point, const std::string& directory, const SweepOptions& options,
                          ProgressLog& progress_log);

}  // namespace braid::lr
