#include "coordinator/run/node_registry.h"

#include <algorithm>

#include "coordinator/report/plan_queries.h"
#include "proto/batch/batch.h"
#include "proto/wire/barrier.h"
#include "runtime/os/clock.h"

namespace braid {

using control::NodeView;
using Phase = control::Overview::Phase;

NodeRegistry::NodeRegistry(const control::Assignment& assignment, NameServer& name_server)
    : plan_(assignment.plan),
      name_server_(name_server),
      encoded_assignment_(control::encode(assignment)),
      status_requested_ns_(assignment.plan.nodes.size()),
      created_ns_(get_steady_time_ns()) {
  overview_.nodes.resize(status_requested_ns_.size());
  start_message_.addresses.resize(status_requested_ns_.size());
  snapshots_.resize(status_requested_ns_.size());
}

void NodeRegistry::handle_message(NodeId node, const control::Message& message) {
  NodeView& view = overview_.nodes[node];
  if (const auto* hello = std::get_if<control::Hello>(&message)) {
    view.state = NodeView::State::preparing;
    view.pid = hello->pid;
    name_server_.send_encoded(node, encoded_assignment_);
  } else if (const auto* progress = std::get_if<control::Progress>(&message)) {
    view.progress = progress->text;
  } else if (const auto* ready = std::get_if<control::Ready>(&message)) {
    view.state = NodeView::State::running;
    view.cpus = ready->cpus;
    view.numa_nodes = ready->numa_nodes;
    start_message_.addresses[node] = ready->address;
    snapshots_[node] = ready->parts;
    if (!have_all_reached(NodeView::State::running)) return;
    overview_.phase = Phase::running;
    started_ns_ = get_steady_time_ns();
    start_message_.checkpoint = find_latest_complete_checkpoint(plan_, snapshots_);
    broadcast(start_message_);
  } else if (const auto* status = std::get_if<control::Status>(&message)) {
    status_requested_ns_[node].reset();
    view.metrics = status->metrics;
    if (status->done) view.state = NodeView::State::done;
    if (done_ns_ || !have_all_reached(NodeView::State::done)) return;
    overview_.phase = Phase::ending;
    done_ns_ = get_steady_time_ns();
    broadcast(control::Exit{});
  }
}

void NodeRegistry::request_statuses() {
  if (!started_ns_ || done_ns_) return;
  for (NodeId node = 0; node < status_requested_ns_.size(); ++node) {
    if (status_requested_ns_[node]) continue;
    name_server_.send(node, control::StatusRequest{});
    status_requested_ns_[node] = get_steady_time_ns();
  }
}

bool NodeRegistry::has_all_statuses() const {
  return done_ns_ ||
         std::ranges::none_of(status_requested_ns_, [](const auto& requested_ns) { return requested_ns.has_value(); });
}

void NodeRegistry::stop(bool drain) {
  if (done_ns_) return;
  stop_requested_ = true;
  drained_ = drain;
  if (!started_ns_) return;
  overview_.phase = Phase::stopping;
  for (const NodeId reader : find_reader_nodes(plan_)) name_server_.send(reader, control::Stop{drain});
}

bool NodeRegistry::has_replayed_output() const {
  for (NodeId id = 0; id < plan_.nodes.size(); ++id) {
    const NodeView& view = overview_.nodes[id];
    if (get_writer(plan_.nodes[id]) == nullptr) continue;
    if (!view.metrics.output || get_counter(view, rows_to_replay_gauge) > 0) return false;
  }
  return true;
}

bool NodeRegistry::has_input_ended() const {
  return std::ranges::all_of(find_reader_nodes(plan_), [this](NodeId reader) {
    return overview_.nodes[reader].metrics.batch_sequence == end_of_stream;
  });
}

control::Overview NodeRegistry::get_overview() const {
  const int64_t now_ns = get_steady_time_ns();
  control::Overview overview = overview_;
  if (started_ns_) overview.seconds = static_cast<double>(done_ns_.value_or(now_ns) - *started_ns_) / ns_per_second;
  for (NodeId node = 0; node < status_requested_ns_.size(); ++node) {
    overview.nodes[node].silent = now_ns - status_requested_ns_[node].value_or(now_ns) >= status_timeout_ms * ns_per_ms;
  }
  return overview;
}

Outcome NodeRegistry::get_outcome() const {
  // A stop that reaches the readers after the end of the input suspends nothing, and the run completes.
  const auto is_suspended = [](const NodeView& node) { return get_counter(node, suspended_gauge) > 0; };
  const bool stopped = drained_ || !started_ns_ || std::ranges::any_of(overview_.nodes, is_suspended);
  return {
      .status = stopped ? Outcome::Status::stopped : Outcome::Status::complete,
      .stop_requested = stop_requested_,
      .drained = drained_,
      .first_batch = start_message_.checkpoint,
      .startup_seconds = static_cast<double>(started_ns_.value_or(get_steady_time_ns()) - created_ns_) / ns_per_second,
      .overview = get_overview()};
}

bool NodeRegistry::have_all_reached(NodeView::State state) const {
  return std::ranges::all_of(overview_.nodes, [state](const NodeView& node) { return node.state >= state; });
}

void NodeRegistry::broadcast(const control::Message& message) {
  const std::string encoded = control::encode(message);
  for (NodeId node = 0; node < overview_.nodes.size(); ++node) name_server_.send_encoded(node, encoded);
}

}  // namespace braid
