#include "tests/simulation/fault_injection.h"

#include <fstream>
#include <utility>

#include "runtime/storage/recovery_files.h"
#include "tests/support/files.h"

namespace braid::test {

namespace fs = std::filesystem;

void FaultInjection::run(int fault_count) {
  for (; fault_count > 0; --fault_count) {
    // Some faults closely follow the previous one, while the nodes are still restoring.
    simulation_.run(random_() % (random_() % 4 == 0 ? 40 : step_count_));
    switch (random_() % 8) {
      case 0:
        kill_machine();
        break;
      case 1:
        stop();
        break;
      default:
        kill_node();
    }
    verify_output_files();
    if (random_() % 5 == 0) corrupt_snapshot();
    simulation_.restart();
    restore_count_ += simulation_.get_restored_checkpoint() > 0 ? 1 : 0;
  }
  simulation_.run();
  verify_output_files();
}

// The other nodes keep running for some steps, as they do until the coordinator detects the failure.
void FaultInjection::kill_node() {
  simulation_.kill(random_() % simulation_.get_plan().nodes.size());
  simulation_.run(random_() % 200);
}

void FaultInjection::kill_machine() {
  simulation_.increment_resume_count();
  for (const NodePlan& node : simulation_.get_plan().nodes) {
    const RecoveryFiles recovery_files(simulation_.get_plan(), node);
    std::vector<fs::path> files{recovery_files.get_journal_path(), recovery_files.get_second_journal_path()};
    if (get_writer(node) != nullptr) files.push_back(simulation_.get_run_directory() / get_writer(node)->file);
    for (const fs::path& file : files) {
      if (!exists(file)) continue;
      const uint64_t size = file_size(file);
      // Recovery truncates a journal that was synced later than its output file.
      const uint64_t durable_size = std::min(simulation_.get_durable_size(file), size);
      resize_file(file, durable_size + random_() % (size - durable_size + 1));
      // A file's length can reach the disk before its contents do.
      if (random_() % 3 == 0) resize_file(file, size);
    }
  }
  written_.clear();
  machine_crashed_ = true;
}

void FaultInjection::stop() {
  simulation_.stop();
  simulation_.run();
  simulation_.increment_resume_count();
}

void FaultInjection::corrupt_snapshot() {
  const RecoveryFiles files(simulation_.get_plan(),
                            simulation_.get_plan().nodes[random_() % simulation_.get_plan().nodes.size()]);
  for (const uint64_t checkpoint : files.list_checkpoints()) {
    const fs::path snapshot_path = files.get_snapshot_path(checkpoint);
    std::string bytes = read_file(snapshot_path);
    if (bytes.empty() || random_() % 3 == 0) continue;
    const size_t offset = random_() % bytes.size();
    if (random_() % 2 == 0) {
      bytes[offset] ^= 4;
    } else {
      bytes.resize(offset);
    }
    std::ofstream(snapshot_path) << bytes;
  }
}

void FaultInjection::verify_output_files() {
  const bool machine_crashed = std::exchange(machine_crashed_, false);
  for (const NodePlan& node : simulation_.get_plan().nodes) {
    if (get_writer(node) == nullptr) continue;
    const fs::path file = simulation_.get_run_directory() / get_writer(node)->file;
    const std::string contents = exists(file) ? read_file(file) : "";
    if (!contents.starts_with(written_[file]))
      throw Error("output rows already written to {} were changed or removed", file.string());
    // Until a writer has restarted, its file may end with garbage from a machine crash.
    if (!machine_crashed && simulation_.has_started(node))
      written_[file] = contents.substr(0, contents.rfind('\n') + 1);
  }
}

}  // namespace braid::test
