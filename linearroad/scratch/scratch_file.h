#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <span>
#include <string>

namespace braid::lr {

// An unnamed temporary file. The kernel frees it when this object is destroyed or the process exits.
class ScratchFile {
 public:
  // Creates the file in `directory`. Every member function throws Error if I/O fails.
  explicit ScratchFile(std::filesystem::path directory = P_tmpdir);

  // The number of bytes passed to `append`.
  uint64_t size() const { return size_; }
  // Must not be called after `read`.
  void append(std::span<const std::byte> bytes);
  // Fills `buffer` with the bytes at `offset`.
  void read(uint64_t offset, std::span<std::byte> buffer);

  // Returns a path that reopens the file in this process, as an alternative to `append` and `read`.
  std::string get_path() const;

 private:
  [[noreturn]] void throw_io_error(const char* operation) const;

  std::filesystem::path directory_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{nullptr, std::fclose};
  uint64_t size_ = 0;
};

}  // namespace braid::lr
