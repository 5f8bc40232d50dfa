#pragma once

#include <string>
#include <thread>
#include <zmq.hpp>

#include "runtime/os/event_fd.h"
#include "runtime/transport/membership.h"

namespace braid {

struct KeyPair {
  std::string public_key;
  std::string secret_key;

  static KeyPair make();
};

// Authenticates a ZeroMQ context's connections from other hosts. Sockets passed to `listen` use CURVE, and the ZAP
// handler admits only the run's members. Without a handler CURVE admits any client, so this must outlive the sockets.
class ZapAuthenticator {
 public:
  ZapAuthenticator(zmq::context_t& context, const Membership& membership);
  ZapAuthenticator(const ZapAuthenticator&) = delete;
  ZapAuthenticator& operator=(const ZapAuthenticator&) = delete;
  ~ZapAuthenticator() { closing_.notify(); }

  // Binds `socket` to a free port of this host's address, and returns the endpoint. Earlier bindings are unaffected.
  std::string listen(zmq::socket_t& socket) const;
  // Starts the handler. Handshakes wait for this call, so the members need not be known before it.
  void open();

 private:
  const Membership& membership_;
  zmq::socket_t requests_;
  EventFd closing_;
  std::jthread handler_;
};

// Returns a socket with unbounded queues, so sending never blocks. Closing the socket discards unsent messages.
zmq::socket_t make_socket(zmq::context_t& context, zmq::socket_type type, int64_t max_frame_bytes);

// Connects `socket` to `endpoint`, which `host` bound with `ZapAuthenticator::listen`.
void connect_authenticated(zmq::socket_t& socket, const std::string& endpoint, const Membership& membership,
                           const Member& host);

// The same, without reconnection: ZeroMQ would reconnect silently and lose messages. So `connected` is true from the
// handshake until the connection breaks.
void connect_without_retry(zmq::socket_t& socket, const std::string& endpoint, const Membership& membership,
                           const Member& host);
bool connected(zmq::socket_t& socket, int64_t timeout_ms = 0);

}  // namespace braid
