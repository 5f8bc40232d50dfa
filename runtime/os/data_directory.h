#pragma once

#include <filesystem>
#include <string>

namespace braid {

// Such as NFS or Lustre. If `path` does not exist, tests its nearest existing ancestor.
bool is_on_network_file_system(const std::filesystem::path& path);

// Where this host keeps managed shards unless the user names a directory: in the user's cache directory if that can be
// written and is on the host's own storage, and else in a private directory under /var/tmp.
struct DataDirectory {
  std::string path;    // empty if there is no usable directory
  std::string reason;  // why `path` is not in the cache directory; empty if it is

  static DataDirectory here();
};

// Throws UsageError if there is no usable directory.
std::string get_default_data_directory();

}  // namespace braid
