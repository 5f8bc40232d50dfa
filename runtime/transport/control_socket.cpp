#include "runtime/transport/control_socket.h"

#include "runtime/transport/cluster_context.h"
#include "runtime/transport/retry_on_eintr.h"

namespace braid {

ControlSocket::ControlSocket(zmq::context_t& context, const std::string& address, const ClusterContext* cluster_context)
    : socket_(context, zmq::socket_type::dealer) {
  // Long enough to send a failing node's error message.
  socket_.set(zmq::sockopt::linger, 1000);
  if (cluster_context == nullptr || cluster_context->membership.self == coordinator_member) {
    socket_.connect(address);
    return;
  }
  // A fixed routing ID lets the coordinator recognize the node after a reconnection.
  socket_.set(zmq::sockopt::routing_id,
              std::to_string(cluster_context->membership.self) + '.' + std::to_string(getpid()));
  connect_authenticated(socket_, address, cluster_context->membership,
                        cluster_context->membership.members[coordinator_member]);
}

void ControlSocket::send(const control::Message& message) {
  const std::string bytes = control::encode(message);
  retry_on_eintr([&] { return socket_.send(zmq::buffer(bytes), zmq::send_flags::none); });
}

std::optional<control::Message> ControlSocket::receive(zmq::recv_flags flags) {
  zmq::message_t frame;
  if (!retry_on_eintr([&] { return socket_.recv(frame, flags); })) return std::nullopt;
  return control::decode(frame.to_string_view());
}

}  // namespace braid
