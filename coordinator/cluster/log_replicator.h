#pragma once

#include <filesystem>
#include <map>
#include <optional>

#include "coordinator/cluster/protocol.h"
#include "runtime/logging/log_files.h"

namespace braid {

// Follows the logs and recordings that a host's nodes append to, so that the run directory gets a copy of each.
class LogReplicator {
 public:
  // Creates `run_directory` and the subdirectories that nodes expect.
  explicit LogReplicator(std::filesystem::path run_directory);

  // Returns a bounded chunk of newly appended bytes, or nullopt if there are none.
  std::optional<gateway::Appended> take_chunk();

 private:
  std::filesystem::path run_directory_;
  std::map<std::string, FileFollower> followers_;
};

void append_chunk(const std::filesystem::path& run_directory, const gateway::Appended& chunk);

}  // namespace braid
