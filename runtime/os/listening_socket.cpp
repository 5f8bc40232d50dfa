#include "runtime/os/listening_socket.h"

#include <netdb.h>
#include <sys/socket.h>

#include <memory>

namespace braid {
namespace {

void enable_socket_option(const FileDescriptor& socket, int option) {
  const int on = 1;
  setsockopt(socket.get(), SOL_SOCKET, option, &on, sizeof on);
}

}  // namespace

FileDescriptor create_listening_socket(const std::string& address) {
  const size_t colon = address.rfind(':');
  std::string host = colon == std::string::npos ? "127.0.0.1" : address.substr(0, colon);
  std::erase_if(host, [](char c) { return c == '[' || c == ']'; });
  const addrinfo hints{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int status = getaddrinfo(host.c_str(), address.substr(colon + 1).c_str(), &hints, &found); status != 0) {
    throw Error("cannot listen on {}: {}", address, gai_strerror(status));
  }
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(found, freeaddrinfo);
  FileDescriptor listener(socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0), "listen on " + address);
  enable_socket_option(listener, SO_REUSEADDR);
  enable_socket_option(listener, SO_KEEPALIVE);
  if (bind(listener.get(), found->ai_addr, found->ai_addrlen) != 0 || listen(listener.get(), SOMAXCONN) != 0) {
    throw Error("cannot listen on {}: {}", address, errno_text());
  }
  return listener;
}

}  // namespace braid
