#include "runtime/os/socket_directory.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>

#include "runtime/os/data_directory.h"

namespace braid {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view name = "braid-sockets";

}  // namespace

// A socket's path is limited to 107 characters, including the names of the directory and the socket.
fs::path SocketDirectory::parent() {
  const char* tmpdir = std::getenv("TMPDIR");
  const std::string_view directory = tmpdir == nullptr ? "" : tmpdir;
  return directory.starts_with('/') && directory.size() <= 36 && !is_on_network_file_system(directory) ? directory
                                                                                                       : "/tmp";
}

SocketDirectory::SocketDirectory() : TemporaryDirectory(parent(), name) {}

bool SocketDirectory::is_socket_directory(const fs::path& path) {
  struct stat status{};
  return path.filename().string().starts_with(name) && lstat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode) &&
         status.st_uid == geteuid();
}

std::vector<fs::path> SocketDirectory::all() {
  std::vector<fs::path> directories;
  std::error_code ignored_error;
  for (const fs::directory_entry& entry : fs::directory_iterator(parent(), ignored_error)) {
    if (is_socket_directory(entry)) directories.push_back(entry);
  }
  return directories;
}

}  // namespace braid
