#include "linearroad/rate/search.h"

#include <algorithm>
#include <bit>
#include <format>
#include <utility>

#include "runtime/text/text_format.h"

namespace braid::lr {
namespace {

constexpr uint32_t growth_factor = 4;
constexpr double step_down_factor = 0.75;
// Probes stop loading histories once one takes longer than this multiple of `probe_seconds`.
constexpr double slow_probe_factor = 3;

}  // namespace

// A metric as a linear function of L.
struct Search::LinearModel {
  double evaluate(double xways) const { return fixed + slope * xways; }
  double solve_for_xways(double maximum) const {
    return std::clamp((maximum - fixed) / std::max(slope, 1e-9), 0.0, 1e9);
  }

  double fixed = 0;
  double slope = 0;
};

Search::Search(const ResourceLimits& resource_limits, double probe_seconds, bool histories_optional)
    : resource_limits_(resource_limits), probe_seconds_(probe_seconds), histories_optional_(histories_optional) {}

void Search::explore(const std::function<bool(Probe&)>& run) {
  for (Probe probe; run(probe);) {
    probes_.push_back(probe);
    const bool slow = probe.with_histories && probe.seconds > slow_probe_factor * probe_seconds_;
    // One probe cannot separate fixed from per-expressway cost, so its limits are ignored.
    const double maximum = probes_.size() == 1 ? resource_limits_.max_xways : get_limits().front().xways;
    const auto next = static_cast<uint32_t>(std::min<double>(growth_factor * probe.xways, maximum));
    if (next < 2 * probe.xways) return;
    if (probes_.size() > 1 && (probe.peak_seconds >= probe_seconds_ || (slow && !histories_optional_))) return;
    probe = {.xways = next, .with_histories = probe.with_histories && !(slow && probes_.size() > 1)};
  }
}

// Fits a line through the last two probes that match `with_histories`, or through the origin if only one does.
Search::LinearModel Search::fit_metric(double Probe::* metric, bool with_histories) const {
  Probe before{.xways = 0};
  Probe last = before;
  for (const Probe& probe : probes_) {
    if (probe.with_histories == with_histories) before = std::exchange(last, probe);
  }
  const double slope = std::max(last.*metric - before.*metric, 0.0) / (last.xways - before.xways);
  return {.fixed = last.*metric - slope * last.xways, .slope = slope};
}

Search::LinearModel Search::fit_preparation() const {
  LinearModel model = fit_metric(&Probe::load_seconds, true);
  model.slope += resource_limits_.fast_forward_peaks *
                 fit_metric(&Probe::fast_forward_seconds, probes_.back().with_histories).slope;
  return model;
}

double Search::estimate_history_bytes(double xways) const {
  return fit_metric(&Probe::history_bytes, true).evaluate(xways);
}
double Search::estimate_prepare_seconds(double xways) const { return fit_preparation().evaluate(xways); }

std::vector<Limit> Search::get_limits() const {
  const Probe& last = probes_.back();
  const Probe& last_with_histories =
      *std::find_if(probes_.rbegin(), probes_.rend(), std::mem_fn(&Probe::with_histories));
  const LinearModel peak{
      .slope = std::max(last.peak_seconds / last.xways, last_with_histories.peak_seconds / last_with_histories.xways)};
  LinearModel memory = fit_metric(&Probe::memory_bytes, last.with_histories);
  memory.slope += resource_limits_.extra_memory_per_xway;
  LinearModel disk = fit_metric(&Probe::history_bytes, true);
  disk.slope += resource_limits_.run_bytes_per_xway;

  const auto make_byte_limit = [](const char* name, const LinearModel& model, double maximum) {
    return Limit{name, model.solve_for_xways(maximum),
                 std::format("an expressway takes {}, of {} available", format_byte_size(model.slope),
                             format_byte_size(maximum))};
  };
  std::vector<Limit> limits{
      {"max", resource_limits_.max_xways, "--max allows no more"},
      {"time", peak.solve_for_xways(resource_limits_.peak_seconds),
       std::format("an expressway's busiest minute takes {:.3g} ms, of {:.3g} s available", peak.slope * 1000,
                   resource_limits_.peak_seconds)},
      {"preparation", fit_preparation().solve_for_xways(resource_limits_.prepare_seconds),
       std::format("an expressway takes {:.2g} s to load and fast-forward, and --prepare-minutes is {:g}",
                   fit_preparation().slope, resource_limits_.prepare_seconds / 60)},
      make_byte_limit("memory", memory, resource_limits_.memory_bytes),
      make_byte_limit("disk", disk, resource_limits_.disk_bytes),
      {"ids", resource_limits_.max_xways_by_ids, "more copies would run out of ids"}};
  std::ranges::stable_sort(limits, {}, &Limit::xways);
  return limits;
}

uint32_t round_roads(double xways, uint32_t distinct_roads) {
  constexpr int significant_bits = 4;
  const auto roads = static_cast<uint32_t>(2 * xways);
  const uint32_t unit = roads > distinct_roads ? distinct_roads : 1;
  const int dropped_bits = std::bit_width(roads / unit >> significant_bits);
  return (roads / unit >> dropped_bits << dropped_bits) * unit;
}

std::optional<uint32_t> Bracket::next(uint32_t min_roads, uint32_t distinct_roads) const {
  const double target = passed == 0 ? failed * step_down_factor : (passed + failed) / 2.0;
  const uint32_t roads = std::max(round_roads(target / 2, distinct_roads), min_roads);
  return passed < roads && roads < failed ? std::optional(roads) : std::nullopt;
}

}  // namespace braid::lr
