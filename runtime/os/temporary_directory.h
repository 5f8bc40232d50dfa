#pragma once

#include <cstdlib>
#include <filesystem>
#include <format>
#include <string>
#include <string_view>

#include "proto/error.h"

namespace braid {

// A new directory, NAME-XXXXXX, that only its user can enter. It is removed with its contents.
class TemporaryDirectory {
 public:
  TemporaryDirectory(const std::filesystem::path& parent, std::string_view name) {
    std::string pattern = parent / std::format("{}-XXXXXX", name);
    if (mkdtemp(pattern.data()) == nullptr)
      throw Error("cannot create a directory in {}: {}", parent.string(), errno_text());
    path_ = pattern;
  }
  TemporaryDirectory(const TemporaryDirectory&) = delete;
  TemporaryDirectory& operator=(const TemporaryDirectory&) = delete;
  ~TemporaryDirectory() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace braid
