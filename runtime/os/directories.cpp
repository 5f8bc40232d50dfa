#include "runtime/os/directories.h"

#include <absl/time/clock.h>

#include <format>

#include "proto/error.h"

namespace braid {

bool create_directory_tree(const std::filesystem::path& path) {
  std::error_code error;
  const bool is_created = std::filesystem::create_directories(path, error);
  if (error) throw Error("cannot create the directory {}: {}", path.string(), error.message());
  return is_created;
}

std::filesystem::path create_dated_directory(std::string_view name) {
  const std::string stem =
      std::format("{}-{}", name, absl::FormatTime("%Y%m%d-%H%M%S", absl::Now(), absl::LocalTimeZone()));
  std::string path = stem;
  for (int attempt = 2; !create_directory_tree(path); ++attempt) path = std::format("{}-{}", stem, attempt);
  return path;
}

}  // namespace braid
