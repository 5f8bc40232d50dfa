#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "runtime/dataflow/checkpointer.h"
#include "runtime/dataflow/role.h"

namespace braid {

// A role with its link endpoints: a state machine from messages to messages. A process drives one node over sockets; a
// simulation drives all nodes of a plan in one thread. Exceptions from the role propagate to the caller.
class Node {
 public:
  // Creates node `id` of `context.plan`. Blocks while `make_role` constructs the role.
  Node(const RoleContext& context, NodeId id, const RoleFactory& make_role);
  // `context` must outlive the node.
  Node(RoleContext&& context, NodeId id, const RoleFactory& make_role) = delete;

  // Restores the role from `checkpoint` (0 for none), blocking while the snapshot is read, and starts it with
  // `addresses`. Later snapshots are written through `io_executor`. Throws RecoverableError if the snapshot is
  // unusable. A node whose role was started directly takes no part in checkpoints.
  void start(const std::vector<std::string>& addresses, uint64_t checkpoint, IoExecutor& io_executor);

  // Passes `message` to the inputs or, if it is a reply, to the outputs. Never blocks; throws on a protocol violation.
  void receive(const Message& message);
  // Steps the role, unless an output is waiting for credit, and the checkpointer. Never waits for input or credit.
  Step step();
  // Queues the frontiers that no data message has carried. Call before sleeping, or consumers may wait forever.
  void flush() { outputs_.send_progress(outbox_); }
  // Removes and returns the messages to deliver, in order, each to `get_destination(plan, message)`.
  std::vector<Message> take_outbox() { return std::exchange(outbox_, {}); }

  Role& get_role() { return *role_; }
  bool is_awaiting_credit() const { return outputs_.is_blocked(); }
  uint64_t get_queued_bytes() const { return inputs_.get_queued_bytes(); }
  std::optional<int64_t> get_oldest_due_ns() const { return inputs_.get_oldest_due_ns(); }
  // Whether the stream has ended at this node, and every consumer has confirmed that.
  bool is_done() const { return outputs_.get_confirmed_sequence() == end_of_stream; }
  // Returns all metrics except those of the process. Per-minute metrics are present only with `include_details`.
  NodeMetrics get_metrics(bool include_details = true) const;

 private:
  Node(const RoleContext& context, NodeId id, const RoleFactory& make_role, const std::vector<const Schema*>& schemas);

  const RoleContext& context_;
  std::vector<Message> outbox_;
  Inputs inputs_;
  Outputs outputs_;
  std::unique_ptr<Role> role_;
  std::optional<Checkpointer> checkpointer_;
};

}  // namespace braid
