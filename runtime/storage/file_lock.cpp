#include "runtime/storage/file_lock.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "proto/error.h"

namespace braid {
namespace {

bool is_exclusive(LockMode mode) { return mode == LockMode::exclusive || mode == LockMode::exclusive_if_free; }
bool is_blocking(LockMode mode) { return mode == LockMode::shared || mode == LockMode::exclusive; }

}  // namespace

bool is_file_at_path(int descriptor, const std::filesystem::path& path) {
  struct stat opened{};
  struct stat named{};
  return fstat(descriptor, &opened) == 0 && stat(path.c_str(), &named) == 0 && opened.st_ino == named.st_ino &&
         opened.st_nlink > 0;
}

bool lock_descriptor(int descriptor, LockMode mode, const std::filesystem::path& path) {
  const int operation = (is_exclusive(mode) ? LOCK_EX : LOCK_SH) | (is_blocking(mode) ? 0 : LOCK_NB);
  if (TEMP_FAILURE_RETRY(flock(descriptor, operation)) == 0) return true;
  if (errno == EWOULDBLOCK || errno == ESTALE) return false;
  throw Error("cannot lock {}: {}; use a file system that supports flock", path.string(), errno_text());
}

FileLock::FileLock(const std::filesystem::path& path, LockMode mode) {
  const int opened = open(path.c_str(), (is_exclusive(mode) ? O_RDWR : O_RDONLY) | O_CLOEXEC);
  if (opened < 0 && errno == ENOENT) return;
  descriptor_.emplace(opened, "lock " + path.string());
  held_ = lock_descriptor(opened, mode, path) && is_file_at_path(opened, path);
}

LockFile::LockFile(std::filesystem::path path, LockMode mode) : path_(std::move(path)) {
  // The previous holder removes the file, so a lock on the file that was opened may be obsolete.
  while (!descriptor_) {
    FileDescriptor file(open(path_.c_str(), O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666),
                        "create " + path_.string());
    const bool locked = lock_descriptor(file.get(), mode, path_);
    if (!locked && !is_blocking(mode)) return;
    if (locked && is_file_at_path(file.get(), path_)) descriptor_ = std::move(file);
  }
}

LockFile::~LockFile() {
  if (descriptor_) unlink(path_.c_str());
}

}  // namespace braid
