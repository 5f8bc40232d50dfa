#include "coordinator/cluster/mesh.h"

#include "runtime/os/deadline.h"

namespace braid {

constexpr int heartbeat_interval_ms = 500;
constexpr int64_t max_mesh_message_bytes = 16 << 20;

Mesh::Mesh(const Membership& membership)
    : membership_(membership),
      authenticator_(context_, membership),
      inbox_(make_socket(context_, zmq::socket_type::pull, max_mesh_message_bytes)),
      endpoint_(authenticator_.listen(inbox_)) {}

std::vector<size_t> Mesh::join() {
  authenticator_.open();
  for (size_t member = 0; member < membership_.members.size(); ++member) {
    if (member == membership_.self) continue;
    zmq::socket_t& peer = peers_[member] = make_socket(context_, zmq::socket_type::push, max_mesh_message_bytes);
    peer.set(zmq::sockopt::heartbeat_ivl, heartbeat_interval_ms);
    peer.set(zmq::sockopt::heartbeat_timeout, static_cast<int>(membership_.network.heartbeat_timeout_ms));
    connect_without_retry(peer, membership_.members[member].endpoint, membership_, membership_.members[member]);
  }
  const Deadline deadline(membership_.network.heartbeat_timeout_ms);
  std::vector<size_t> unreachable;
  for (auto& [member, peer] : peers_) {
    if (!connected(peer, deadline.get_remaining_ms())) unreachable.push_back(member);
  }
  return unreachable;
}

void Mesh::send(size_t member, const gateway::Message& message) {
  // The first byte names the sender.
  const std::string bytes = static_cast<char>(membership_.self) + gateway::encode(message);
  peers_.at(member).send(zmq::buffer(bytes), zmq::send_flags::dontwait);
}

std::optional<Mesh::Received> Mesh::receive() {
  zmq::message_t frame;
  if (!inbox_.recv(frame, zmq::recv_flags::dontwait)) return std::nullopt;
  const std::string_view bytes = frame.to_string_view();
  return {{static_cast<uint8_t>(bytes.at(0)), gateway::decode(bytes.substr(1))}};
}

}  // namespace braid
