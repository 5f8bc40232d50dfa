#include "coordinator/run/console_socket.h"

#include <sys/socket.h>
#include <sys/un.h>

#include "runtime/os/socket_directory.h"

namespace braid {
namespace {

sockaddr_un get_console_address(const std::filesystem::path& directory) {
  sockaddr_un address{.sun_family = AF_UNIX};
  (directory / "console").string().copy(address.sun_path, sizeof address.sun_path - 1);
  return address;
}

FileDescriptor create_unix_socket() {
  return {socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0), "make a socket"};
}

}  // namespace

FileDescriptor listen_on_console(const std::filesystem::path& socket_directory) {
  FileDescriptor listener = create_unix_socket();
  const sockaddr_un address = get_console_address(socket_directory);
  if (bind(listener.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
      listen(listener.get(), SOMAXCONN) != 0) {
    throw Error("cannot listen on {}: {}", address.sun_path, errno_text());
  }
  return listener;
}

std::optional<FileDescriptor> connect_to_console(const std::filesystem::path& socket_directory) {
  if (!SocketDirectory::is_socket_directory(socket_directory)) return std::nullopt;
  FileDescriptor connection = create_unix_socket();
  const sockaddr_un address = get_console_address(socket_directory);
  if (connect(connection.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) return std::nullopt;
  return connection;
}

}  // namespace braid
