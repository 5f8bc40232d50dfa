#pragma once

#include <filesystem>
#include <vector>

#include "runtime/os/temporary_directory.h"

namespace braid {

// A run's sockets have their own directory, since the run directory may have too long a path or be accessible to other
// users.
class SocketDirectory : public TemporaryDirectory {
 public:
  SocketDirectory();

  // The directory in which socket directories are created.
  static std::filesystem::path parent();
  // Whether `path` is a socket directory that this user owns.
  static bool is_socket_directory(const std::filesystem::path& path);
  // Lists this user's socket directories on this host.
  static std::vector<std::filesystem::path> all();
};

}  // namespace braid
