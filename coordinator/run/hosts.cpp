#include "coordinator/run/hosts.h"

#include <algorithm>

#include "coordinator/planner/roles.h"
#include "coordinator/report/run_directory.h"

namespace braid {

Hosts::Hosts(const control::Assignment& assignment, Gateways& gateways, NameServer& name_server)
    : assignment_(assignment), gateways_(gateways), local_(assignment.socket_directory) {
  if (!spans_hosts()) return;
  gateways.get_membership().save(assignment.socket_directory);
  remote_address_ = name_server.listen_for_members(gateways.get_membership());
  gateways.send_to_all(gateway::Begin{});
}

std::vector<std::string> Hosts::get_launch_command(NodeId node) const {
  const NodePlan& node_plan = assignment_.plan.nodes[node];
  const std::filesystem::path executable = get_executable(node_plan);
  const std::string local_address = get_control_address(assignment_);
  if (!spans_hosts()) return {executable, node_plan.name, local_address};
  if (get_host_index(node) == coordinator_member)
    return {executable, node_plan.name, local_address, assignment_.socket_directory};
  const gateway::JoinResponse& remote = gateways_.get_remotes().at(get_host_index(node)).join_response;
  return {remote.executable_directory / executable.filename(), node_plan.name, remote_address_,
          remote.socket_directory};
}

void Hosts::launch(NodeId node) {
  const Plan& plan = assignment_.plan;
  const size_t host = get_host_index(node);
  const std::string& directory = host == coordinator_member
                                     ? assignment_.run_directory
                                     : gateways_.get_remotes().at(host).join_response.run_directory;
  const auto* reader = std::get_if<ReaderPlan>(&plan.nodes[node].role);
  const bool reads_user_input = reader != nullptr && std::ranges::contains(reader->inputs, "-");
  const WriterPlan* writer = get_writer(plan.nodes[node]);
  const bool writes_user_output = writer != nullptr && writer->file == "-";
  send_to_host(node, control::Launch{node, get_launch_command(node), get_log_path(directory, plan.nodes[node]),
                                     reads_user_input ? local_.get_user_input() : -1,
                                     writes_user_output ? local_.get_user_output() : -1});
}

void Hosts::send_to_host(NodeId node, const control::Message& message) {
  if (get_host_index(node) == coordinator_member) return local_.get_channel().send(message);
  gateways_.send(get_host_index(node), gateway::Relayed{control::encode(message)});
}

void Hosts::broadcast(const control::Message& message) {
  local_.get_channel().send(message);
  gateways_.send_to_all(gateway::Relayed{control::encode(message)});
}

std::optional<control::Message> Hosts::receive() {
  if (std::optional message = local_.get_channel().receive()) return message;
  if (local_.get_channel().is_closed()) {
    throw RecoverableError(FailureKind::process_exit, "braid host, which runs the nodes on {}, has ended",
                           gateways_.get_cluster().hosts[coordinator_member].name);
  }
  return gateways_.receive();
}

void Hosts::add_pollfds(std::vector<pollfd>& pollfds) {
  pollfds.push_back(local_.get_channel().get_pollfd());
  gateways_.add_pollfds(pollfds);
}

void Hosts::shut_down() {
  local_.shut_down();
  gateways_.finish();
}

}  // namespace braid
