#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace braid::test {

// A new directory that is removed with its contents.
class ScratchDirectory {
 public:
  ScratchDirectory();
  ScratchDirectory(const ScratchDirectory&) = delete;
  ScratchDirectory& operator=(const ScratchDirectory&) = delete;
  ~ScratchDirectory();

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(std::string_view name) const { return path_ / name; }
  // Returns the file's path.
  std::string write(std::string_view name, std::string_view contents) const;

 private:
  std::filesystem::path path_;
};

std::string read_file(const std::filesystem::path& path);
std::vector<std::string> split_lines(std::string_view text);
std::vector<std::string> read_sorted_lines(const std::filesystem::path& path);

}  // namespace braid::test
