#include "coordinator/cluster/addresses.h"

#include <netdb.h>
#include <sys/socket.h>

#include <array>
#include <memory>

#include "runtime/os/file_descriptor.h"

namespace braid {
namespace {

std::unique_ptr<addrinfo, void (*)(addrinfo*)> get_address_info(const std::string& name) {
  const addrinfo hints{.ai_socktype = SOCK_DGRAM};
  addrinfo* found = nullptr;
  if (const int failure = getaddrinfo(name.c_str(), "9", &hints, &found); failure != 0) {
    throw Error("cannot resolve the address {}: {}; use a numeric address", name, gai_strerror(failure));
  }
  return {found, freeaddrinfo};
}

std::string format_numeric_address(const sockaddr* address, socklen_t size) {
  std::array<char, NI_MAXHOST> text{};
  getnameinfo(address, size, text.data(), text.size(), nullptr, 0, NI_NUMERICHOST);
  return text.data();
}

}  // namespace

std::string resolve_address(const std::string& name) {
  const auto found = get_address_info(name);
  return format_numeric_address(found->ai_addr, found->ai_addrlen);
}

std::string get_local_address_toward(const std::string& address) {
  const auto remote = get_address_info(address);
  const FileDescriptor probe(socket(remote->ai_family, SOCK_DGRAM | SOCK_CLOEXEC, 0), "make a socket");
  sockaddr_storage storage{};
  auto* local = reinterpret_cast<sockaddr*>(&storage);
  socklen_t size = sizeof storage;
  if (connect(probe.get(), remote->ai_addr, remote->ai_addrlen) != 0 || getsockname(probe.get(), local, &size) != 0) {
    throw Error("no route to {}: {}; give each host an address that the others can reach", address, errno_text());
  }
  return format_numeric_address(local, size);
}

}  // namespace braid
