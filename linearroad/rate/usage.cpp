#include "linearroad/rate/usage.h"

#include <absl/strings/str_split.h>
#include <sys/stat.h>
#include <unistd.h>

#include <fstream>
#include <map>
#include <optional>
#include <vector>

namespace braid::lr {
namespace {

namespace fs = std::filesystem;

// Reads the number after `key` in a /proc or /sys file, or the first token if `key` is empty.
std::optional<uint64_t> read_kernel_value(const fs::path& path, std::string_view key = {}) {
  std::ifstream file(path);
  for (std::string token; !key.empty() && file >> token && token != key;) continue;
  uint64_t value = 0;
  return file >> value ? std::optional(value) : std::nullopt;
}

uint64_t get_cgroup_free_bytes(const fs::path& group, const char* limit_file, const char* used_key) {
  const uint64_t limit = read_kernel_value(group / limit_file).value_or(UINT64_MAX);
  return limit - std::min(limit, read_kernel_value(group / "memory.stat", used_key).value_or(0));
}

}  // namespace

uint64_t get_free_memory_bytes() {
  uint64_t free = read_kernel_value("/proc/meminfo", "MemAvailable:").value_or(0) * 1024;
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const std::vector<std::string> fields = absl::StrSplit(line, absl::MaxSplits(':', 2));
    const bool unified = fields.at(1).empty();
    if (!unified && fields[1] != "memory") continue;
    fs::path group = unified ? "/sys/fs/cgroup" : "/sys/fs/cgroup/memory";
    for (const fs::path& name : "." / fs::path(fields.at(2)).relative_path()) {
      group /= name;
      free = std::min(free, unified ? get_cgroup_free_bytes(group, "memory.max", "anon")
                                    : get_cgroup_free_bytes(group, "memory.limit_in_bytes", "total_rss"));
    }
  }
  return free;
}

uint64_t get_descendant_memory_bytes() {
  std::multimap<std::string, std::string> children;
  std::error_code ignored;
  for (fs::directory_iterator process("/proc", ignored), end; process != end; process.increment(ignored)) {
    std::string stat;
    if (!std::getline(std::ifstream(process->path() / "stat"), stat)) continue;
    // The process name, in parentheses, may contain any character. The state and the parent's pid follow it.
    const size_t parent = stat.rfind(')') + std::string_view(") S ").size();
    if (parent > stat.size()) continue;
    children.emplace(stat.substr(parent, stat.find(' ', parent) - parent), process->path().filename());
  }
  uint64_t kilobytes = 0;
  for (std::vector<std::string> parents{std::to_string(getpid())}; !parents.empty();) {
    const auto child = children.extract(parents.back());
    if (!child) {
      parents.pop_back();
      continue;
    }
    kilobytes += read_kernel_value(fs::path("/proc") / child.mapped() / "status", "RssAnon:").value_or(0);
    parents.push_back(child.mapped());
  }
  return kilobytes * 1024;
}

uint64_t get_directory_bytes(const fs::path& directory) {
  uint64_t bytes = 0;
  std::error_code ignored;
  for (fs::recursive_directory_iterator entry(directory, ignored), end; entry != end; entry.increment(ignored)) {
    struct stat file{};
    if (lstat(entry->path().c_str(), &file) == 0) bytes += file.st_blocks * 512;
  }
  return bytes;
}

}  // namespace braid::lr
