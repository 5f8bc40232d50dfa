#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "proto/catalog.h"
#include "proto/error.h"
#include "proto/plan/plan.h"
#include "proto/wire/node_metrics.h"
#include "runtime/dataflow/inputs.h"
#include "runtime/dataflow/outputs.h"
#include "runtime/os/clock.h"

namespace braid {

class SnapshotReader;
class SnapshotWriter;

// The resources available to a role. All of them outlive the role.
struct RoleContext {
  const Plan& plan;
  const NodePlan& node;
  const Catalog& catalog;
  Counters& counters;
  Clock now_ns;
  std::filesystem::path run_directory;
  // Private to the run, on this host, and short enough for the path of a socket.
  std::filesystem::path socket_directory;
  // Schedules a call of `Role::step`. Thread-safe.
  std::function<void()> wake;
  // Shows the user the progress of a long initialization. Call from the role's constructor.
  std::function<void(const std::string&)> show_progress;
  // Allocates the preferred memory for rows that will be sent unchanged.
  Allocator allocate_to_send = Bytes::allocate;
};

struct Step {
  bool worked = false;
  // If `worked` is false: when to call `step` again even if no message has arrived.
  std::optional<int64_t> wake_ns;
};

// The logic of one kind of node, as a state machine from input rows and a clock to output rows. A role owns no link
// socket. The constructor may block: the run starts once every role is constructed. Any method may throw to fail the
// run.
class Role {
 public:
  virtual ~Role() = default;

  // Returns the address to register instead of the node's own, if any.
  virtual std::optional<std::string> address() const { return std::nullopt; }
  // Called once, after every node is ready. `addresses[i]` is the address that node `i` registered.
  virtual void start(const std::vector<std::string>& /*addresses*/) {}

  // Does a bounded amount of work on `inputs`, and never waits for more. Not called while an output waits for credit.
  // Advances the frontier of `outputs` as batches complete, and finally to `end_of_stream`.
  virtual Step step(Inputs& inputs, Outputs& outputs) = 0;

  // Called between steps at the start of a checkpoint, until it returns true. Each call may add a partition of large
  // state to `snapshot`. `paced` is whether the input is currently paced.
  virtual bool prepare(SnapshotWriter& /*snapshot*/, bool /*paced*/) { return true; }
  // Adds all remaining state to `snapshot`, between two batches. An exception fails only the checkpoint.
  virtual void save(SnapshotWriter& /*snapshot*/) { throw Error("its state cannot be saved"); }
  // Reads from `snapshot` all that `prepare` and `save` added. Called before `start`, and may block.
  virtual void restore(SnapshotReader& /*snapshot*/) {}
  // Returns a fingerprint of the external data that affects the output. Recovery fails if the fingerprint changes.
  virtual std::string get_dependency_fingerprint() const { return {}; }

  // Called when the user stops the run early. Only a reader acts on this. With `drain`, the input ends here for good.
  virtual void stop(bool /*drain*/) {}
  // Adds the role-specific values to `metrics`.
  virtual void collect_metrics(NodeMetrics& /*metrics*/) const {}
};

using RoleFactory = std::function<std::unique_ptr<Role>(const RoleContext&)>;

template <class T>
std::unique_ptr<Role> make_role(const RoleContext& context) {
  return std::make_unique<T>(context);
}

}  // namespace braid
