#include "runtime/logging/log.h"

#include <absl/time/clock.h>
#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <filesystem>
#include <mutex>

#include "runtime/logging/log_files.h"

namespace braid::log {
namespace {

// Rotates only a log in a run directory; any other file belongs to the user.
void rotate_log() {
  std::error_code ignored_error;
  const std::filesystem::path path = std::filesystem::read_symlink("/proc/self/fd/2", ignored_error);
  if (path.extension() != ".log" || path.parent_path().filename() != "logs") return;
  const bool includes_stdout = std::filesystem::read_symlink("/proc/self/fd/1", ignored_error) == path;
  if (!rotate_if_full(path)) return;
  const int new_descriptor = open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
  if (includes_stdout) dup2(new_descriptor, STDOUT_FILENO);
  dup2(new_descriptor, STDERR_FILENO);
  close(new_descriptor);
}

}  // namespace

void write(Level level, std::string_view text) {
  constexpr std::array level_names{"info", "warning", "error"};
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  rotate_log();
  const std::string time = absl::FormatTime("%Y-%m-%d %H:%M:%E3S", absl::Now(), absl::LocalTimeZone());
  // Not std::print, which throws if the disk is full.
  const std::string line = std::format("[{}] [{}] {}\n", time, level_names[std::to_underlying(level)], text);
  std::fwrite(line.data(), 1, line.size(), stderr);
}

}  // namespace braid::log
