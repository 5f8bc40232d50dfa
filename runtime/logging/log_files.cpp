#include "runtime/logging/log_files.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <optional>

#include "runtime/os/file_descriptor.h"

namespace braid {
namespace {

namespace fs = std::filesystem;

constexpr uint64_t max_log_bytes = 4 << 20;
constexpr off_t max_chunk_bytes = 1 << 20;

struct OpenFile {
  // Returns nullopt if `path` does not exist.
  static std::optional<OpenFile> open_if_exists(const fs::path& path) {
    const int opened = open(path.c_str(), O_RDONLY | O_CLOEXEC);
    if (opened < 0 && errno == ENOENT) return std::nullopt;
    OpenFile file{{opened, "read " + path.string()}};
    fstat(opened, &file.status);
    return file;
  }

  FileDescriptor descriptor;
  struct stat status{};
};

}  // namespace

fs::path get_rotated_path(const fs::path& log) { return log.string() + ".1"; }

bool rotate_if_full(const fs::path& log) {
  std::error_code failure;
  if (fs::file_size(log, failure) < max_log_bytes || failure) return false;
  fs::rename(log, get_rotated_path(log), failure);
  return !failure;
}

std::string FileFollower::take() {
  std::optional<OpenFile> file = OpenFile::open_if_exists(path_);
  if (!file) return "";
  if (file->status.st_ino != inode_) {
    std::optional<OpenFile> rotated = OpenFile::open_if_exists(get_rotated_path(path_));
    const bool is_finished = !rotated || (rotated->status.st_ino == inode_ && rotated->status.st_size <= read_offset_);
    if (!is_finished) file = std::move(rotated);
    if (std::exchange(inode_, file->status.st_ino) != file->status.st_ino) read_offset_ = 0;
  }
  std::string chunk(std::clamp<off_t>(file->status.st_size - read_offset_, 0, max_chunk_bytes), '\0');
  const ssize_t count = pread(file->descriptor.get(), chunk.data(), chunk.size(), read_offset_);
  if (count < 0) throw Error("cannot read {}: {}", path_.string(), errno_text());
  chunk.resize(count);
  read_offset_ += count;
  return chunk;
}

}  // namespace braid
