#include "coordinator/cluster/log_replicator.h"

#include <algorithm>
#include <array>
#include <fstream>

#include "proto/error.h"

namespace braid {
namespace {

namespace fs = std::filesystem;

// Logs come first, so that a large recording does not delay them.
constexpr std::array<std::string_view, 2> replicated_directories{"logs", "recordings"};

}  // namespace

LogReplicator::LogReplicator(fs::path run_directory) : run_directory_(std::move(run_directory)) {
  for (const std::string_view directory : replicated_directories) fs::create_directories(run_directory_ / directory);
}

std::optional<gateway::Appended> LogReplicator::take_chunk() {
  for (const std::string_view directory : replicated_directories) {
    for (const fs::directory_entry& entry : fs::directory_iterator(run_directory_ / directory)) {
      if (entry.path() == get_rotated_path(fs::path(entry).replace_extension())) continue;
      const std::string file = directory / entry.path().filename();
      std::string bytes = followers_.try_emplace(file, entry.path()).first->second.take();
      if (!bytes.empty()) return {{file, std::move(bytes)}};
    }
  }
  return std::nullopt;
}

void append_chunk(const fs::path& run_directory, const gateway::Appended& chunk) {
  if (std::ranges::count(replicated_directories, fs::path(chunk.file).parent_path().string()) == 0) {
    throw Error("a host sent {}, which is neither a log nor a recording", chunk.file);
  }
  const fs::path path = run_directory / chunk.file;
  if (path.extension() == ".log") rotate_if_full(path);
  if (!std::ofstream(path, std::ios::app).write(chunk.bytes.data(), chunk.bytes.size()).flush()) {
    throw Error("cannot write {}: {}", path.string(), errno_text());
  }
}

}  // namespace braid
