#pragma once

#include <optional>
#include <string>
#include <zmq.hpp>

#include "proto/wire/control.h"

namespace braid {

struct ClusterContext;

// A connection to the coordinator.
class ControlSocket {
 public:
  // `cluster_context` is null in a run of one host.
  ControlSocket(zmq::context_t& context, const std::string& address, const ClusterContext* cluster_context);

  void send(const control::Message& message);
  control::Message receive() { return *receive(zmq::recv_flags::none); }
  std::optional<control::Message> try_receive() { return receive(zmq::recv_flags::dontwait); }
  zmq::pollitem_t get_poll_item() { return {socket_.handle(), 0, ZMQ_POLLIN, 0}; }

 private:
  std::optional<control::Message> receive(zmq::recv_flags flags);

  zmq::socket_t socket_;
};

}  // namespace braid
