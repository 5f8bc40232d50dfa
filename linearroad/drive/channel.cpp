#include "linearroad/drive/channel.h"

#include <absl/strings/numbers.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/ioctl.h>

#include <array>
#include <format>

#include "runtime/os/listening_socket.h"

namespace braid::lr {

Pipe Pipe::open() {
  std::array ends{-1, -1};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw Error("cannot create a pipe: {}", errno_text());
  Pipe pipe{{ends[0], "create a pipe"}, {ends[1], "create a pipe"}};
  enlarge_pipe(pipe.write_end);
  return pipe;
}

void enlarge_pipe(const FileDescriptor& pipe) { fcntl(pipe.get(), F_SETPIPE_SZ, 1 << 20); }

int get_unread_bytes(const FileDescriptor& pipe) {
  int bytes = 0;
  if (fcntl(pipe.get(), F_GETPIPE_SZ) > 0) ioctl(pipe.get(), FIONREAD, &bytes);
  return bytes;
}

bool wait_for_events(int descriptor, short events, int timeout_ms) {
  pollfd request{.fd = descriptor, .events = events};
  return poll(&request, 1, timeout_ms) == 1;
}

std::optional<Address> Address::parse(const std::string& text) {
  constexpr std::string_view scheme = "tcp:";
  const size_t colon = text.rfind(':');
  uint32_t port = 0;
  if (!text.starts_with(scheme) || !absl::SimpleAtoi(text.substr(colon + 1), &port) || port > UINT16_MAX) return {};
  return Address{colon > scheme.size() ? text.substr(scheme.size(), colon - scheme.size()) : "127.0.0.1",
                 static_cast<uint16_t>(port)};
}

Listener::Listener(const Address& address)
    : socket_(create_listening_socket(std::format("{}:{}", address.host, address.port))) {
  const int on = 1;
  setsockopt(get_descriptor(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  fcntl(get_descriptor(), F_SETFL, O_NONBLOCK);
  // sockaddr_in and sockaddr_in6 have the port at the same offset.
  sockaddr_in6 bound{};
  socklen_t size = sizeof bound;
  getsockname(get_descriptor(), reinterpret_cast<sockaddr*>(&bound), &size);
  port_ = ntohs(bound.sin6_port);
}

std::optional<FileDescriptor> Listener::accept() const {
  const int connection = accept4(get_descriptor(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK);
  if (connection < 0 && (errno == EAGAIN || errno == ECONNABORTED)) return std::nullopt;
  return FileDescriptor(connection, "accept a connection");
}

}  // namespace braid::lr
