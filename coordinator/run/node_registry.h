#pragma once

#include <optional>
#include <string>
#include <vector>

#include "coordinator/report/outcome.h"
#include "coordinator/run/name_server.h"

namespace braid {

// The coordinator's side of the control protocol: drives the nodes from Hello to Exit, and stores each node's latest
// status.
class NodeRegistry {
 public:
  NodeRegistry(const control::Assignment& assignment, NameServer& name_server);

  void handle_message(NodeId node, const control::Message& message);
  // Sends a StatusRequest to each running node that has none pending.
  void request_statuses();
  bool has_all_statuses() const;
  // Stops every reader; the other nodes process the rows that were read. `drain` is as in control::Stop.
  void stop(bool drain);
  // Whether every sink has received again the rows that it wrote before a failure or a resume.
  bool has_replayed_output() const;
  bool has_input_ended() const;

  control::Overview::Phase get_phase() const { return overview_.phase; }
  control::Overview get_overview() const;
  // Returns the outcome, assuming that the run has not failed.
  Outcome get_outcome() const;

 private:
  bool have_all_reached(control::NodeView::State state) const;
  void broadcast(const control::Message& message);

  const Plan& plan_;
  NameServer& name_server_;
  std::string encoded_assignment_;
  control::Overview overview_;
  control::Start start_message_;
  std::vector<std::vector<uint64_t>> snapshots_;             // by node
  std::vector<std::optional<int64_t>> status_requested_ns_;  // by node; set while a StatusRequest is pending
  int64_t created_ns_;
  std::optional<int64_t> started_ns_;
  std::optional<int64_t> done_ns_;
  bool stop_requested_ = false;
  bool drained_ = false;
};

// How long a node may take to reply to a StatusRequest before it counts as silent.
constexpr int64_t status_timeout_ms = 250;

}  // namespace braid
