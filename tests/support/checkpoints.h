#pragma once

#include <filesystem>
#include <vector>

namespace braid::test {

// Whether a run has a checkpoint to restore. `run_directories` has the coordinator's run directory first, then those on
// other hosts.
bool has_complete_checkpoint(const std::vector<std::filesystem::path>& run_directories);

}  // namespace braid::test
