#include "runtime/os/data_directory.h"

#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <format>

#include "proto/error.h"

namespace braid {
namespace {

namespace fs = std::filesystem;

constexpr auto network_file_systems = std::to_array<uint32_t>({
    NFS_SUPER_MAGIC,
    AFS_SUPER_MAGIC,
    AFS_FS_MAGIC,
    V9FS_MAGIC,
    FUSE_SUPER_MAGIC,  // sshfs, GlusterFS and others
    0x00c36400,        // Ceph
    0xff534d42,        // CIFS
    0xfe534d42,        // SMB2
    0x0bd00bd0,        // Lustre
    0x47504653,        // GPFS
    0x19830326,        // BeeGFS
    0xaad7aaea,        // PanFS
});

fs::path find_existing_ancestor(fs::path path) {
  while (access(path.c_str(), F_OK) != 0 && path.has_relative_path()) path = path.parent_path();
  return path;
}

// Empty if the user has none.
fs::path get_cache_directory() {
  const char* cache = std::getenv("XDG_CACHE_HOME");
  if (cache != nullptr && *cache == '/') return cache;
  const char* home = std::getenv("HOME");
  return home != nullptr && *home == '/' && access(home, F_OK) == 0 ? fs::path(home) / ".cache" : fs::path();
}

// Any user can create a directory under /var/tmp, so an existing one must be owned by and writable only by this user.
bool create_private_directory(const fs::path& directory) {
  mkdir(directory.c_str(), S_IRWXU);
  struct stat status{};
  return lstat(directory.c_str(), &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == geteuid() &&
         (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

}  // namespace

bool is_on_network_file_system(const fs::path& path) {
  struct statfs status{};
  return statfs(find_existing_ancestor(path).c_str(), &status) == 0 &&
         std::ranges::count(network_file_systems, static_cast<uint32_t>(status.f_type)) > 0;
}

DataDirectory DataDirectory::here() {
  const fs::path cache = get_cache_directory();
  const fs::path default_path = cache / "braid";
  const std::string reason = cache.empty()                             ? "there is no home directory"
                             : is_on_network_file_system(default_path) ? cache.string() + " is on a network file system"
                             : access(find_existing_ancestor(default_path).c_str(), W_OK) != 0
                                 ? cache.string() + " cannot be written"
                                 : "";
  if (reason.empty()) return {default_path};
  for (const fs::path parent : {"/var/tmp", "/tmp"}) {
    const fs::path own = parent / std::format("braid-{}", geteuid());
    if (!is_on_network_file_system(parent) && create_private_directory(own)) return {own, reason};
  }
  return {"", reason};
}

std::string get_default_data_directory() {
  const auto [path, reason] = DataDirectory::here();
  if (path.empty()) throw UsageError("histories need a data directory, and {}; add data=DIRECTORY", reason);
  return path;
}

}  // namespace braid
