#include "coordinator/inspect/activity.h"

#include <algorithm>
#include <format>

#include "runtime/os/clock.h"

namespace braid {
namespace {

// A node that is busy for less than this fraction of the time is not a bottleneck.
constexpr double bottleneck_threshold = 0.5;

NodeActivity compute_activity(const NodeMetrics& before, const NodeMetrics& after) {
  const double working = after.working_ns - before.working_ns;
  const double input = after.awaiting_input_ns - before.awaiting_input_ns;
  const double credit = after.awaiting_credit_ns - before.awaiting_credit_ns;
  const double ns = working + input + credit;
  if (ns <= 0) return {};
  return {(after.rows_in - before.rows_in) / ns * ns_per_second,
          (after.rows_out - before.rows_out) / ns * ns_per_second, working / ns, input / ns, credit / ns};
}

std::optional<Bottleneck> find_bottleneck(const Plan& plan, const Activity& activity) {
  std::optional<Bottleneck> worst;
  double max_fraction = bottleneck_threshold;
  const auto consider_node = [&](NodeId node, double fraction, const std::string& reason) {
    if (fraction <= max_fraction) return;
    worst = {node, reason};
    max_fraction = fraction;
  };
  for (NodeId node = 0; node < plan.nodes.size(); ++node) {
    if (activity.overview.nodes[node].silent) return {{node, "does not answer: it is stuck, stopped or in a debugger"}};
    const double working = activity.nodes[node].working;
    consider_node(node, working, std::format("works {:.0f}% of the time", working * 100));
  }
  // A node that waits for an external system, such as a database, is idle and yet backpressures its producers. So does
  // one that waits for a slow peer's batches, so backpressure has less weight than busy time.
  for (const LinkPlan& link : plan.links) {
    if (activity.overview.nodes[link.to].metrics.queued_bytes <= link.credit_bytes / 2) continue;
    const double blocked_fraction = activity.nodes[link.from].awaiting_credit;
    consider_node(link.to, 0.8 * (blocked_fraction - activity.nodes[link.to].awaiting_credit),
                  std::format("keeps {} waiting for credit {:.0f}% of the time", plan.nodes[link.from].name,
                              blocked_fraction * 100));
  }
  return worst;
}

}  // namespace

Activity::Activity(const Plan& plan, const control::Overview& before, control::Overview after)
    : overview(std::move(after)) {
  for (NodeId node = 0; node < plan.nodes.size(); ++node) {
    nodes.push_back(compute_activity(before.nodes[node].metrics, overview.nodes[node].metrics));
  }
  bottleneck = find_bottleneck(plan, *this);
}

}  // namespace braid
