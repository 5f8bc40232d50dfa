#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "runtime/storage/file_lock.h"

namespace braid {

// An initially empty directory NAME.loading in a shard data directory, removed recursively on destruction. The owner
// holds the lock file NAME.lock. If the owner is killed, the next StagingDirectory in the same parent removes the
// directory.
class StagingDirectory {
 public:
  static constexpr std::string_view extension = ".loading";

  // Blocks while another process holds the lock for `name`.
  StagingDirectory(const std::filesystem::path& data, const std::string& name);
  // Uses a random name.
  explicit StagingDirectory(const std::filesystem::path& data);
  StagingDirectory(const StagingDirectory&) = delete;
  StagingDirectory& operator=(const StagingDirectory&) = delete;
  ~StagingDirectory();

  const std::filesystem::path& path() const { return path_; }
  // Creates the subdirectory `name` and returns its path.
  std::filesystem::path create_subdirectory(std::string_view name) const;
  // Syncs the directory to disk and renames it to NAME, which makes it permanent.
  void commit();

 private:
  std::filesystem::path path_;
  std::optional<LockFile> lock_;
};

// The lock file for creating or removing `create_subdirectory`, which is NAME or NAME.loading.
std::filesystem::path get_staging_lock_path(std::filesystem::path directory);

}  // namespace braid
