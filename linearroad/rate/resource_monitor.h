#pragma once

#include <optional>
#include <string>

#include "linearroad/rate/progress_log.h"
#include "linearroad/rate/rate.h"
#include "proto/error.h"

namespace braid::lr {

// The resources that a trial may use.
struct Budget {
  // 90% of the currently free memory, and of the free space on the file system of `directory`.
  static Budget from_free_resources(const std::filesystem::path& directory);
  // The same, capped by --memory and --disk.
  static Budget from_options(const RateOptions& options);

  uint64_t memory_bytes = 0;
  uint64_t disk_bytes = 0;
  std::optional<double> seconds;
};

// Thrown when a trial exceeds its budget or the machine is nearly out of a resource.
class OverBudget : public Error {
 public:
  OverBudget(std::string_view resource_name, uint64_t used_bytes);

  std::string_view resource;  // "memory" or "disk"
};

// Enforces one trial's budget, and logs its progress periodically.
class ResourceMonitor {
 public:
  ResourceMonitor(Budget budget, std::filesystem::path directory, ProgressLog& progress_log);

  // Cheap enough to call often. Throws if the trial must stop. Calls `progress` only when a line is to be logged.
  void check(const std::function<std::string()>& progress);
  uint64_t get_peak_memory_bytes() const { return peak_memory_bytes_; }

 private:
  Budget budget_;
  std::filesystem::path directory_;
  ProgressLog& progress_log_;
  int64_t start_ns_ = get_steady_time_ns();
  int64_t last_check_ns_ = 0;
  int64_t last_log_ns_ = start_ns_;
  uint64_t peak_memory_bytes_ = 0;
};

}  // namespace braid::lr
