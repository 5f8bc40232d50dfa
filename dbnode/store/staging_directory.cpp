#include "dbnode/store/staging_directory.h"

#include <random>

#include "dbnode/store/manifest.h"
#include "runtime/os/directories.h"
#include "runtime/os/output_file.h"

namespace braid {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view lock_extension = ".lock";

void remove_abandoned_directories(const fs::path& data) {
  for (fs::path path : fs::directory_iterator(data)) {
    if (path.extension() != StagingDirectory::extension && path.extension() != lock_extension) continue;
    if (!is_shard_name(path.stem().string())) continue;
    const LockFile lock(get_staging_lock_path(path), LockMode::exclusive_if_free);
    if (lock.held()) fs::remove_all(path.replace_extension(StagingDirectory::extension));
  }
}

}  // namespace

fs::path get_staging_lock_path(fs::path directory) { return directory.replace_extension(lock_extension); }

StagingDirectory::StagingDirectory(const fs::path& data, const std::string& name)
    : path_((data / name).replace_extension(extension)) {
  create_directory_tree(data);
  remove_abandoned_directories(data);
  lock_.emplace(get_staging_lock_path(path_), LockMode::exclusive);
  fs::remove_all(path_);  // the previous holder may have been killed
  create_directory_tree(path_);
  fs::permissions(path_, fs::perms::owner_all);
}

StagingDirectory::StagingDirectory(const fs::path& data)
    : StagingDirectory(data, make_shard_name({.shard = std::random_device()()})) {}

StagingDirectory::~StagingDirectory() {
  std::error_code ignored;
  if (lock_) fs::remove_all(path_, ignored);
}

fs::path StagingDirectory::create_subdirectory(std::string_view name) const {
  create_directory_tree(path_ / name);
  return path_ / name;
}

void StagingDirectory::commit() {
  for (const fs::path& path : fs::recursive_directory_iterator(path_)) sync_to_disk(path);
  sync_to_disk(path_);
  fs::rename(path_, fs::path(path_).replace_extension());
  lock_.reset();
  sync_to_disk(path_.parent_path());
}

}  // namespace braid
