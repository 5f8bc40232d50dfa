#pragma once

#include <poll.h>

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "proto/wire/control.h"

namespace zmq {
class context_t;
class socket_t;
}  // namespace zmq

namespace braid {

class ZapAuthenticator;
struct Membership;

// The socket on which nodes connect to the coordinator. A node is identified by the name in its Hello.
class NameServer {
 public:
  struct Received {
    NodeId node;
    control::Message message;
  };

  NameServer(const Plan& plan, const std::string& address);
  ~NameServer();

  // Also accepts nodes on the other hosts of `membership`, and returns the address that they connect to.
  std::string listen_for_members(const Membership& membership);

  // Never blocks. Rejects a process that is not a node of the plan, or that duplicates a connected node.
  std::optional<Received> receive();
  void send(NodeId node, const control::Message& message) { send_encoded(node, control::encode(message)); }
  void send_encoded(NodeId node, std::string_view message);

  // Blocks until a message may be available, one of `others` is ready, or `timeout_ms` passes.
  void wait(std::span<const pollfd> others, int64_t timeout_ms);

 private:
  void send_to(const std::string& peer, std::string_view message);
  bool register_node(const std::string& peer, const control::Hello& hello);

  std::unique_ptr<zmq::context_t> context_;
  std::unique_ptr<ZapAuthenticator> authenticator_;
  std::unique_ptr<zmq::socket_t> socket_;
  const Plan& plan_;
  std::vector<std::string> peers_;  // by node
  std::map<std::string, NodeId> nodes_;
};

}  // namespace braid
