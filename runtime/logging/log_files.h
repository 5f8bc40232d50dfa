#pragma once

#include <sys/types.h>

#include <filesystem>
#include <string>

// A run may be unbounded, so a node's log is two files: NAME.log, and the rotated file before it.
namespace braid {

std::filesystem::path get_rotated_path(const std::filesystem::path& log);

// If `log` is full, renames it over its rotated path and returns true; the writer must then reopen `log`.
bool rotate_if_full(const std::filesystem::path& log);

// Reads a growing file from its start, and continues across rotations. Holds no descriptor between calls, so any number
// of files can be followed.
class FileFollower {
 public:
  explicit FileFollower(std::filesystem::path path) : path_(std::move(path)) {}

  // Returns a bounded chunk of the unread bytes; empty if there are none.
  std::string take();

 private:
  std::filesystem::path path_;
  ino_t inode_ = 0;  // of the current file; 0 before the first read
  off_t read_offset_ = 0;
};

}  // namespace braid
