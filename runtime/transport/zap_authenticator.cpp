#include "runtime/transport/zap_authenticator.h"

#include <array>
#include <csignal>
#include <set>
#include <zmq_addon.hpp>

#include "proto/error.h"
#include "runtime/transport/retry_on_eintr.h"

namespace braid {
namespace {

constexpr size_t key_bytes = 32;
constexpr size_t z85_key_length = 40;
constexpr int listen_backlog = 4096;

// The frames are those of ZAP, ZeroMQ's RFC 27.
void handle_zap_request(zmq::socket_t& requests, const std::set<std::string>& admitted_keys) {
  std::vector<zmq::message_t> request;
  retry_on_eintr([&] { return zmq::recv_multipart(requests, std::back_inserter(request)); });
  std::array<char, z85_key_length + 1> key{};
  if (request.size() == 7 && request[5].to_string_view() == "CURVE" && request[6].size() == key_bytes) {
    zmq_z85_encode(key.data(), request[6].data<uint8_t>(), key_bytes);
  }
  const std::string_view status = admitted_keys.contains(key.data()) ? "200" : "400";
  const std::array reply{zmq::str_buffer("1.0"), zmq::buffer(request.at(1).to_string_view()),
                         zmq::buffer(status),    zmq::const_buffer(),
                         zmq::const_buffer(),    zmq::const_buffer()};
  retry_on_eintr([&] { return zmq::send_multipart(requests, reply); });
}

bool is_ipv6(const std::string& address) { return address.find(':') != std::string::npos; }

// Keeps a firewall from dropping an idle link, and ends one whose peer is gone, though never before `network.patience`.
// Unlike ZeroMQ's heartbeats, the kernel answers these probes under backpressure.
void enable_keepalive(zmq::socket_t& socket, const Network& network) {
  constexpr int probe_interval_seconds = 30;
  socket.set(zmq::sockopt::tcp_keepalive, 1);
  socket.set(zmq::sockopt::tcp_keepalive_idle, probe_interval_seconds);
  socket.set(zmq::sockopt::tcp_keepalive_intvl, probe_interval_seconds);
  socket.set(zmq::sockopt::tcp_keepalive_cnt,
             3 + static_cast<int>(network.heartbeat_timeout_ms / 1000 / probe_interval_seconds));
}

// Returns the errno of a failure, or 0.
int bind_port(zmq::socket_t& socket, const std::string& address, const std::string& port) {
  const std::string endpoint = "tcp://" + (is_ipv6(address) ? "[" + address + "]" : address) + ":" + port;
  return zmq_bind(socket.handle(), endpoint.c_str()) == 0 ? 0 : errno;
}

}  // namespace

KeyPair KeyPair::make() {
  std::array<char, z85_key_length + 1> public_key{};
  std::array<char, z85_key_length + 1> secret_key{};
  if (zmq_curve_keypair(public_key.data(), secret_key.data()) != 0) throw Error("this libzmq was built without CURVE");
  return {public_key.data(), secret_key.data()};
}

ZapAuthenticator::ZapAuthenticator(zmq::context_t& context, const Membership& membership)
    : membership_(membership), requests_(context, zmq::socket_type::rep) {
  requests_.set(zmq::sockopt::linger, 0);
  requests_.bind("inproc://zeromq.zap.01");
}

void ZapAuthenticator::open() {
  std::set<std::string> keys;
  for (const Member& member : membership_.members) keys.insert(member.public_key);
  handler_ = std::jthread([this, keys] {
    // The coordinator reads signals from a descriptor, which requires them to be blocked in every thread.
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, nullptr);
    std::array sources{zmq::pollitem_t{requests_.handle(), 0, ZMQ_POLLIN, 0},
                       zmq::pollitem_t{nullptr, closing_.descriptor(), ZMQ_POLLIN, 0}};
    while (retry_on_eintr([&] { return zmq::poll(sources); }) > 0 && sources.back().revents == 0)
      handle_zap_request(requests_, keys);
  });
}

std::string ZapAuthenticator::listen(zmq::socket_t& socket) const {
  const auto& [first_port, last_port, encrypt, heartbeat_timeout_ms] = membership_.network;
  if (encrypt) {
    socket.set(zmq::sockopt::curve_server, true);
    socket.set(zmq::sockopt::curve_secretkey, membership_.secret_key);
    socket.set(zmq::sockopt::zap_domain, "braid");
  }
  socket.set(zmq::sockopt::ipv6, is_ipv6(membership_.address));
  socket.set(zmq::sockopt::backlog, listen_backlog);
  enable_keepalive(socket, membership_.network);

  int error_number = EADDRINUSE;
  for (int port = first_port; port <= last_port && error_number == EADDRINUSE; ++port) {
    error_number = bind_port(socket, membership_.address, port == 0 ? "*" : std::to_string(port));
  }
  if (error_number == EADDRINUSE && first_port != 0) {
    throw Error("no port from {} to {} is free on {}; widen network.ports", first_port, last_port, membership_.address);
  }
  if (error_number != 0) {
    throw Error("cannot listen on {}: {}; give the host the address of one of its own interfaces", membership_.address,
                zmq_strerror(error_number));
  }
  return socket.get(zmq::sockopt::last_endpoint);
}

zmq::socket_t make_socket(zmq::context_t& context, zmq::socket_type type, int64_t max_frame_bytes) {
  zmq::socket_t socket(context, type);
  socket.set(zmq::sockopt::linger, 0);
  socket.set(zmq::sockopt::sndhwm, 0);
  socket.set(zmq::sockopt::rcvhwm, 0);
  socket.set(zmq::sockopt::maxmsgsize, max_frame_bytes);
  return socket;
}

void connect_authenticated(zmq::socket_t& socket, const std::string& endpoint, const Membership& membership,
                           const Member& host) {
  if (membership.network.encrypt) {
    socket.set(zmq::sockopt::curve_serverkey, host.public_key);
    socket.set(zmq::sockopt::curve_publickey, membership.members[membership.self].public_key);
    socket.set(zmq::sockopt::curve_secretkey, membership.secret_key);
  }
  socket.set(zmq::sockopt::ipv6, endpoint.starts_with("tcp://["));
  enable_keepalive(socket, membership.network);
  socket.connect(endpoint);
}

void connect_without_retry(zmq::socket_t& socket, const std::string& endpoint, const Membership& membership,
                           const Member& host) {
  socket.set(zmq::sockopt::immediate, true);
  socket.set(zmq::sockopt::reconnect_ivl, -1);
  connect_authenticated(socket, endpoint, membership, host);
}

bool connected(zmq::socket_t& socket, int64_t timeout_ms) {
  zmq::pollitem_t writable{socket.handle(), 0, ZMQ_POLLOUT, 0};
  const std::chrono::milliseconds timeout(std::max<int64_t>(timeout_ms, 0));
  return retry_on_eintr([&] { return zmq::poll(&writable, 1, timeout); }) > 0;
}

}  // namespace braid
