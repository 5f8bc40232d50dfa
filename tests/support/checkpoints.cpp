#include "tests/support/checkpoints.h"

#include <algorithm>
#include <fstream>

#include "proto/wire/barrier.h"
#include "proto/wire/json.h"
#include "runtime/storage/recovery_files.h"

namespace braid::test {

bool has_complete_checkpoint(const std::vector<std::filesystem::path>& run_directories) {
  std::ifstream report(run_directories.front() / "report.json");
  if (!report) return false;
  Plan plan = nlohmann::json::parse(report).at("plan");
  std::vector<std::vector<uint64_t>> snapshots(plan.nodes.size());
  for (const std::filesystem::path& directory : run_directories) {
    plan.recovery.directory = get_checkpoint_directory(directory);
    for (NodeId id = 0; id < plan.nodes.size(); ++id) {
      std::ranges::copy(RecoveryFiles(plan, plan.nodes[id]).list_checkpoints(), std::back_inserter(snapshots[id]));
    }
  }
  return find_latest_complete_checkpoint(plan, snapshots) > 0;
}

}  // namespace braid::test
