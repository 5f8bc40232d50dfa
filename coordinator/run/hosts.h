#pragma once

#include "coordinator/cluster/gateways.h"
#include "coordinator/host/host.h"
#include "coordinator/run/name_server.h"

namespace braid {

// Returns the name server's address for nodes on the coordinator's host.
inline std::string get_control_address(const control::Assignment& assignment) {
  return "ipc://" + assignment.socket_directory + "/control";
}

// One generation of a run's nodes: a `braid host` on each host, from the first launch to the last exit. The gateways
// outlive a generation, so another can follow.
class Hosts {
 public:
  Hosts(const control::Assignment& assignment, Gateways& gateways, NameServer& name_server);

  bool spans_hosts() const { return gateways_.get_cluster().spans_hosts(); }
  // Returns the command line that starts `node` on its host.
  std::vector<std::string> get_launch_command(NodeId node) const;
  void launch(NodeId node);
  void send_to_host(NodeId node, const control::Message& message);
  void broadcast(const control::Message& message);

  // Never blocks. Throws if a host or a link is lost.
  std::optional<control::Message> receive();
  void add_pollfds(std::vector<pollfd>& pollfds);

  // Returns when no node is left on any host that can be reached, and their logs are in the run directory. Throws if a
  // host is lost meanwhile.
  void shut_down();

 private:
  size_t get_host_index(NodeId node) const {
    return gateways_.get_cluster().find_host_index(assignment_.plan.nodes[node].host);
  }

  const control::Assignment& assignment_;
  Gateways& gateways_;
  LocalHost local_;
  std::string remote_address_;  // the name server's address for nodes on other hosts
};

}  // namespace braid
