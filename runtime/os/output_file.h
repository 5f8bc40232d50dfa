#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>

namespace braid {

// A file written without a buffer. Every failure throws, naming the path.
class OutputFile {
 public:
  enum class Mode : uint8_t { replace, keep };

  // Creates `path` if it does not exist. Writing begins at offset 0. `-` is standard output.
  explicit OutputFile(std::filesystem::path path, Mode mode = Mode::replace);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(std::string_view bytes);
  void seek(uint64_t offset);
  // Truncates the file at the current offset.
  void truncate();
  // Some file systems report a failed write only here.
  void close();

  const std::filesystem::path& path() const { return path_; }
  int descriptor() const { return descriptor_; }

 private:
  [[noreturn]] void fail() const;

  std::filesystem::path path_;
  int descriptor_;
};

// Blocks until the file or directory at `path` is durable.
void sync_to_disk(const std::filesystem::path& path);

// Atomically replaces `path`: readers see the old contents or `contents`, never a partial file.
void replace_file(const std::filesystem::path& path, std::string_view contents);
// Allocates disk space now, so that the next `replace_file` of `path` can write `bytes` on a full disk.
void reserve_replacement(const std::filesystem::path& path, size_t bytes);

}  // namespace braid
