#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

// Uses short probe runs to choose the L for a full run.
namespace braid::lr {

// A run of the last two minutes of traffic. The first minute populates the roads; the second is all due at once.
struct Probe {
  uint32_t xways = 1;
  bool with_histories = true;
  double peak_seconds = 0;          // to answer the second minute
  double fast_forward_seconds = 0;  // to answer the first
  double load_seconds = 0;
  double seconds = 0;  // total
  double memory_bytes = 0;
  double history_bytes = 0;
};

// The resources that a full run may use, and the factors that extrapolate a probe to a full run.
struct ResourceLimits {
  double max_xways = 0;  // the user's bound
  double max_xways_by_ids = 0;
  double peak_seconds = 0;
  double prepare_seconds = 0;  // of loading and fast-forwarding
  double memory_bytes = 0;
  double disk_bytes = 0;

  double fast_forward_peaks = 0;  // the fast-forwarded rows, in peak minutes
  double extra_memory_per_xway = 0;
  double run_bytes_per_xway = 0;
};

struct Limit {
  std::string name;  // time, preparation, memory, disk, ids or max
  double xways = 0;
  std::string reason;
};

class Search {
 public:
  // If `histories_optional`, probes continue without histories once those load too slowly. This suits an engine whose
  // memory does not grow with them.
  Search(const ResourceLimits& resource_limits, double probe_seconds, bool histories_optional);

  // Probes increasing L until a probe is long enough to be reliable, or nears a limit. `run` fills in a probe's
  // metrics, or returns false if the probe did not complete.
  void explore(const std::function<bool(Probe&)>& run);

  const std::vector<Probe>& get_probes() const { return probes_; }
  // Returns the limits, lowest first. Requires at least one probe.
  std::vector<Limit> get_limits() const;
  double estimate_history_bytes(double xways) const;
  double estimate_prepare_seconds(double xways) const;

 private:
  struct LinearModel;

  LinearModel fit_metric(double Probe::* metric, bool with_histories) const;
  LinearModel fit_preparation() const;

  ResourceLimits resource_limits_;
  double probe_seconds_;
  bool histories_optional_;
  std::vector<Probe> probes_;
};

// Rounds `xways` down to a round number of roads, which is a multiple of `distinct_roads` if it exceeds that. Returns 0
// if there is none.
uint32_t round_roads(double xways, uint32_t distinct_roads);

// The bounds that full runs have established so far, in roads.
struct Bracket {
  uint32_t passed = 0;  // the highest that passed; 0 for none
  uint32_t failed = 0;  // the lowest that failed; 0 for none

  // Steps down by 25% until a run passes, then bisects. Returns nullopt if no run has failed, or no round L remains
  // between `passed` and `failed`.
  std::optional<uint32_t> next(uint32_t min_roads, uint32_t distinct_roads) const;
};

}  // namespace braid::lr
