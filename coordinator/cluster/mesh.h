#pragma once

#include <poll.h>

#include <map>
#include <optional>

#include "coordinator/cluster/protocol.h"
#include "runtime/transport/zap_authenticator.h"

namespace braid {

// A connection between every pair of hosts in a run. ZeroMQ's I/O thread sends heartbeats and closes a connection after
// the heartbeat timeout, so a busy process is not mistaken for a lost one.
class Mesh {
 public:
  struct Received {
    size_t member;
    gateway::Message message;
  };

  // Starts listening immediately, before the members are known.
  explicit Mesh(const Membership& membership);

  const std::string& get_endpoint() const { return endpoint_; }
  // Connects to the other members, and returns those that are unreachable within the heartbeat timeout.
  std::vector<size_t> join();
  bool is_connected_to(size_t member) { return connected(peers_.at(member)); }

  // Neither call blocks. A message sent over a broken link is dropped.
  void send(size_t member, const gateway::Message& message);
  std::optional<Received> receive();
  // Edge-triggered: poll only after `receive` has returned nullopt.
  pollfd get_pollfd() const { return {inbox_.get(zmq::sockopt::fd), POLLIN}; }

 private:
  const Membership& membership_;
  zmq::context_t context_;
  ZapAuthenticator authenticator_;
  zmq::socket_t inbox_;
  std::string endpoint_;
  std::map<size_t, zmq::socket_t> peers_;
};

}  // namespace braid
