#pragma once

#include <filesystem>
#include <optional>

#include "runtime/os/file_descriptor.h"

// Advisory locks, which the kernel releases when the process ends. They are on regular files, because a lock on a
// directory does not reach other NFS clients.
namespace braid {

enum class LockMode { shared, shared_if_free, exclusive, exclusive_if_free };

// Locks the open file `descriptor`, which must be writable for an exclusive lock. `path` is for error messages.
// Returns false if the file is stale, or if `mode` does not wait and another lock conflicts.
bool lock_descriptor(int descriptor, LockMode mode, const std::filesystem::path& path);
// Whether `path` still names the file that `descriptor` has open.
bool is_file_at_path(int descriptor, const std::filesystem::path& path);

// A lock on an existing file.
class FileLock {
 public:
  FileLock(const std::filesystem::path& path, LockMode mode);

  // False if the lock was not free, or if `path` was missing, moved or removed before the lock was granted.
  bool held() const { return held_; }
  // Whether the file exists and was not locked.
  bool failed_to_lock() const { return descriptor_ && !held_; }

 private:
  std::optional<FileDescriptor> descriptor_;
  bool held_ = false;
};

// An exclusive lock on an empty file, which the holder creates and then removes.
class LockFile {
 public:
  // `mode` is `exclusive` or `exclusive_if_free`.
  LockFile(std::filesystem::path path, LockMode mode);
  LockFile(const LockFile&) = delete;
  LockFile& operator=(const LockFile&) = delete;
  ~LockFile();

  bool held() const { return descriptor_.has_value(); }

 private:
  std::filesystem::path path_;
  std::optional<FileDescriptor> descriptor_;
};

}  // namespace braid
