#pragma once

#include <deque>
#include <filesystem>
#include <map>
#include <memory>
#include <random>

#include "runtime/dataflow/node.h"
#include "tests/simulation/simulated_disk.h"

namespace braid::test {

// Runs all the nodes of a plan in one thread, on a simulated clock, in a seeded random order. Messages are encoded and
// decoded as on a socket, and are delayed at random but keep their order between any two nodes.
class Simulation {
 public:
  Simulation(Plan plan, const Catalog& catalog, const std::filesystem::path& run_directory, uint64_t seed);

  // Throws if every node is idle before the end of the stream.
  void run();
  // Runs at most `step_count` steps. Returns true if no events remain.
  bool run(uint64_t step_count);

  // Crashes node `id` in the middle of a step, and so possibly of a write.
  void kill(NodeId id);
  // Simulates a stop by the user.
  void stop();
  // Terminates every node, and restarts them all from the latest complete checkpoint.
  void restart();
  void increment_resume_count() { ++plan_.recovery.resumes; }
  void advance_clock(int64_t ns) { now_ns_ += ns; }

  const Plan& get_plan() const { return plan_; }
  const std::filesystem::path& get_run_directory() const { return run_directory_; }
  uint64_t get_restored_checkpoint() const { return checkpoint_; }
  bool has_started(const NodePlan& node) const { return processes_[&node - plan_.nodes.data()].started; }
  // Returns how many bytes of `file` would survive a machine crash.
  uint64_t get_durable_size(const std::filesystem::path& file) { return durable_sizes_[file]; }
  uint64_t get_step_count() const { return step_count_; }
  NodeMetrics get_metrics(const std::string& node) const;
  Counters get_counters() const;
  int64_t now_ns() const { return now_ns_; }
  // Returns the peak size of any node's input queue.
  uint64_t get_max_queued_bytes() const { return max_queued_bytes_; }

 private:
  struct Process {
    SimulatedIoExecutor io_executor;
    Counters counters;
    std::unique_ptr<RoleContext> context;
    std::unique_ptr<Node> node;
    bool started = false;
    bool crashed = false;
    bool awake = false;
    std::optional<int64_t> wake_ns;
    uint32_t slowdown_factor = 1;  // the node runs on average once in this many turns
  };
  struct Packet {
    std::string header;
    Bytes block;
  };
  using Route = std::pair<NodeId, NodeId>;

  // Returns false if the node has crashed.
  bool start(NodeId id);
  void wake(NodeId id);
  void step(NodeId id);
  void deliver(const Route& route);
  bool wait_for_timer();
  template <class T>
  T take_random(std::vector<T>& from);

  Plan plan_;
  Catalog catalog_;
  std::filesystem::path run_directory_;
  SimulatedIoExecutor::DurableSizes durable_sizes_;
  uint64_t checkpoint_ = 0;  // from which the nodes started
  bool found_corrupt_snapshot_ = false;
  bool stopped_ = false;
  uint64_t step_count_ = 0;
  std::mt19937_64 random_;
  int64_t now_ns_ = 0;
  std::deque<Process> processes_;
  std::map<Route, std::deque<Packet>> in_flight_;
  std::vector<NodeId> awake_;
  std::vector<Route> busy_routes_;
  uint64_t max_queued_bytes_ = 0;
};

}  // namespace braid::test
