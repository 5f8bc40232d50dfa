#include "coordinator/run/name_server.h"

#include <algorithm>
#include <zmq_addon.hpp>

#include "proto/error.h"
#include "runtime/transport/zap_authenticator.h"

namespace braid {

NameServer::NameServer(const Plan& plan, const std::string& address)
    : context_(std::make_unique<zmq::context_t>()),
      socket_(std::make_unique<zmq::socket_t>(*context_, zmq::socket_type::router)),
      plan_(plan),
      peers_(plan.nodes.size()) {
  socket_->set(zmq::sockopt::linger, 100);  // to deliver Exit to a node that the user started
  socket_->set(zmq::sockopt::sndhwm, 0);
  socket_->set(zmq::sockopt::backlog, static_cast<int>(plan.nodes.size()) + 100);
  socket_->bind(address);
}

NameServer::~NameServer() = default;

std::string NameServer::listen_for_members(const Membership& membership) {
  authenticator_ = std::make_unique<ZapAuthenticator>(*context_, membership);
  authenticator_->open();
  socket_->set(zmq::sockopt::router_handover, true);
  return authenticator_->listen(*socket_);
}

std::optional<NameServer::Received> NameServer::receive() {
  for (std::vector<zmq::message_t> frames;
       zmq::recv_multipart(*socket_, std::back_inserter(frames), zmq::recv_flags::dontwait); frames.clear()) {
    const std::string peer = frames.front().to_string();
    try {
      control::Message message = control::decode(frames.back().to_string_view());
      const auto* hello = std::get_if<control::Hello>(&message);
      if (hello != nullptr ? register_node(peer, *hello) : nodes_.contains(peer))
        return {{nodes_[peer], std::move(message)}};
    } catch (const Error& error) {
      if (nodes_.contains(peer)) throw;
      send_to(peer, control::encode(control::Failure{error.what()}));
    }
  }
  return std::nullopt;
}

bool NameServer::register_node(const std::string& peer, const control::Hello& hello) {
  const NodeId node = std::ranges::find(plan_.nodes, hello.node, &NodePlan::name) - plan_.nodes.begin();
  if (node == plan_.nodes.size()) throw Error("this run has no node called {}", hello.node);
  if (!peers_[node].empty()) throw Error("{} is running already", hello.node);
  peers_[node] = peer;
  return nodes_.emplace(peer, node).second;
}

void NameServer::send_encoded(NodeId node, std::string_view message) {
  if (!peers_[node].empty()) send_to(peers_[node], message);
}

void NameServer::send_to(const std::string& peer, std::string_view message) {
  zmq::send_multipart(*socket_, std::array{zmq::buffer(std::string_view(peer)), zmq::buffer(message)});
}

void NameServer::wait(std::span<const pollfd> others, int64_t timeout_ms) {
  std::vector<zmq_pollitem_t> items{{socket_->handle(), 0, ZMQ_POLLIN, 0}};
  for (const pollfd& other : others) {
    const int events = ZMQ_POLLIN | ((other.events & POLLOUT) != 0 ? ZMQ_POLLOUT : 0);
    items.push_back({nullptr, other.fd, static_cast<short>(events), 0});
  }
  zmq_poll(items.data(), items.size(), timeout_ms);  // EINTR counts as a wakeup
}

}  // namespace braid
