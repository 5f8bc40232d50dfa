#include "runtime/connectors/tcp/tcp_input.h"

#include <netdb.h>
#include <sys/socket.h>

#include <array>
#include <format>
#include <semaphore>
#include <thread>

#include "runtime/os/listening_socket.h"

namespace braid {
namespace {

// Further senders wait until a connection closes.
constexpr ptrdiff_t max_connections = 256;

std::string describe_peer(const sockaddr_storage& peer) {
  std::array<char, NI_MAXHOST> host{};
  std::array<char, NI_MAXSERV> port{};
  getnameinfo(reinterpret_cast<const sockaddr*>(&peer), sizeof peer, host.data(), host.size(), port.data(), port.size(),
              NI_NUMERICHOST | NI_NUMERICSERV);
  return std::format("the sender at {} port {}", host.data(), port.data());
}

// A connection that breaks ends like one that is closed.
void read_connection(const FileDescriptor& connection, const std::string& name, const LiveSource::Sink& sink) {
  std::string buffer(64 << 10, '\0');
  sink.drain_text(name, [&] {
    ssize_t count = 0;
    do count = recv(connection.get(), buffer.data(), buffer.size(), 0);
    while (count < 0 && errno == EINTR);
    return std::string_view(buffer.data(), std::max<ssize_t>(count, 0));
  });
}

}  // namespace

LiveSource::Feed listen_on(const std::string& address) {
  return [listener = std::make_shared<FileDescriptor>(create_listening_socket(address))](const LiveSource::Sink& sink) {
    for (const auto connection_slots = std::make_shared<std::counting_semaphore<>>(max_connections);;) {
      sockaddr_storage peer{};
      socklen_t size = sizeof peer;
      const int accepted = accept4(listener->get(), reinterpret_cast<sockaddr*>(&peer), &size, SOCK_CLOEXEC);
      if (accepted < 0 && (errno == EINTR || errno == ECONNABORTED)) continue;
      FileDescriptor connection(accepted, "accept a sender");
      connection_slots->acquire();
      std::thread([=, connection = std::move(connection)] {
        read_connection(connection, describe_peer(peer), sink);
        connection_slots->release();
      }).detach();
    }
  };
}

}  // namespace braid
