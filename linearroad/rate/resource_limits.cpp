#include "linearroad/rate/resource_limits.h"

#include "linearroad/datagen/size_estimate.h"

namespace braid::lr {
namespace {

constexpr double max_utilization = 0.8;  // of the available time, since a probe is only a sample
// A probe's traffic lacks the departed vehicles, whose accounts a full run must keep.
constexpr double departed_fraction = 0.6;
constexpr double account_bytes = 24;
// A sixth of the rows are answered, in lines of up to 40 bytes; one in a hundred is a request.
constexpr double answer_bytes_per_row = 7;
constexpr double request_answer_bytes_per_row = 0.4;
constexpr double checkpoint_bytes_per_vehicle = 2 * 25;  // two are kept

double estimate_rows_from(const RateOptions& options, int32_t minute) {
  return estimate_traffic_size(options.make_single_xway_scenario(), minute).rows;
}

}  // namespace

double estimate_run_bytes_per_xway(const RateOptions& options, Store store) {
  const double always_stored =
      options.is_braid()
          ? static_cast<double>(options.make_single_xway_scenario().count_vehicles()) * checkpoint_bytes_per_vehicle
          : estimate_rows_from(options, 0) * request_answer_bytes_per_row;
  if (store == Store::none) return always_stored;
  return always_stored +
         estimate_rows_from(options, store == Store::all ? 0 : options.get_pace_from()) * answer_bytes_per_row;
}

ResourceLimits compute_resource_limits(const RateOptions& options, const Budget& budget) {
  const auto vehicles = static_cast<double>(options.make_single_xway_scenario().count_vehicles());
  const auto input_bytes = static_cast<double>(estimate_traffic_size(options.scenario).get_bytes(FileFormat::packed));
  const double fast_forwarded_rows =
      estimate_rows_from(options, 0) - estimate_rows_from(options, options.get_pace_from());
  const double max_ids = std::max(vehicles, estimate_rows_from(options, 0) / 100);
  return {.max_xways = options.max_roads / 2.0,
          .max_xways_by_ids = std::min(0.95 * UINT32_MAX / max_ids, double{UINT16_MAX}),
          // A second's rows are all due together, so they must also be answered within the deadline.
          .peak_seconds = 60 * std::min(1 / options.pace, options.deadline_seconds) * max_utilization,
          .prepare_seconds = options.prepare_minutes * 60,
          .memory_bytes = static_cast<double>(budget.memory_bytes),
          .disk_bytes = std::max(static_cast<double>(budget.disk_bytes) - input_bytes, 0.0),
          .fast_forward_peaks = fast_forwarded_rows / estimate_rows_from(options, options.scenario.minutes - 1),
          .extra_memory_per_xway = vehicles * departed_fraction * account_bytes,
          .run_bytes_per_xway = estimate_run_bytes_per_xway(options, options.store.value_or(Store::none))};
}

}  // namespace braid::lr
