#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>
#include <zmq.hpp>

#include "proto/wire/message.h"
#include "runtime/os/deadline.h"
#include "runtime/transport/retry_on_eintr.h"
#include "runtime/transport/shared_blocks.h"

namespace braid {

struct ClusterContext;

// Transports a node's messages. All arrive on one socket, so the cost of polling is independent of the number of links;
// each peer has its own sending socket. Credit bounds the queues, so sending never blocks.
class LinkSockets {
 public:
  // `cluster_context` is null in a run of one host.
  LinkSockets(zmq::context_t& context, const Plan& plan, NodeId node, std::string socket_directory,
              const ClusterContext* cluster_context);

  // Returns the endpoint to which remote peers connect; empty if there are none.
  const std::string& get_address() const { return address_; }
  // Throws if a peer on another host cannot be reached.
  void connect(const std::vector<std::string>& addresses);
  // Call periodically. Throws once a link has been broken for `failure_report_delay_ms`.
  void check_connections();

  void send(const Message& message);
  std::optional<Message> try_receive();
  // Allocates a block for sending. Within one host, the block is then sent without a copy.
  Bytes allocate(size_t size) { return shared_.allocate(size); }
  zmq::pollitem_t get_poll_item() { return {inbox_.handle(), 0, ZMQ_POLLIN, 0}; }

 private:
  bool is_remote(NodeId peer) const { return plan_.nodes[peer].host != plan_.nodes[node_].host; }
  std::string get_local_address(NodeId node) const;
  std::optional<Bytes> receive_block();
  void record_failure(std::string description);

  zmq::context_t& context_;
  const Plan& plan_;
  NodeId node_;
  std::string socket_directory_;
  const ClusterContext* cluster_context_;
  zmq::socket_t inbox_;
  std::string address_;
  std::map<NodeId, zmq::socket_t> peers_;
  std::vector<NodeId> remote_peers_;
  struct LinkFailure {
    std::string description;
    Deadline report_deadline;
  };
  std::optional<LinkFailure> failure_;  // the first
  bool lost_rows_ = false;              // their sender has exited, so all later messages are dropped too
  SharedBlocks shared_;
};

}  // namespace braid
