#pragma once

#include <map>
#include <optional>
#include <vector>

#include "coordinator/host/control_channel.h"
#include "coordinator/run/node_registry.h"

namespace braid {

// Serves the commands, such as `braid top`, that are connected to a run. No console can block the run or make it fail.
class Consoles {
 public:
  Consoles(FileDescriptor listener, const control::Assignment& assignment, NodeRegistry& registry,
           NameServer& name_server)
      : listener_(std::move(listener)), assignment_(assignment), registry_(registry), name_server_(name_server) {}
  Consoles(const Consoles&) = delete;
  Consoles& operator=(const Consoles&) = delete;
  // Waits briefly for each console to read its pending messages.
  ~Consoles();

  // Call `serve` when one of `pollfds` is ready, or at `get_due_ns`.
  void add_pollfds(std::vector<pollfd>& pollfds) const;
  std::optional<int64_t> get_due_ns() const { return overview_due_ns_; }
  void serve();
  // Call for each message from a node, after the `NodeRegistry` has handled it.
  void on_node_message(NodeId node, const control::Message& message);

  bool is_stop_requested() const { return stop_requested_; }
  bool is_drain_requested() const { return drain_requested_; }

 private:
  struct Console {
    ControlChannel channel;
    bool awaits_overview = false;
    std::optional<control::Tap> tap;
  };

  bool handle_console_messages(uint32_t id, Console& console);
  void handle_command(uint32_t id, Console& console, const control::Message& message);
  void send_overview();

  FileDescriptor listener_;
  const control::Assignment& assignment_;
  NodeRegistry& registry_;
  NameServer& name_server_;
  std::map<uint32_t, Console> consoles_;  // by id, which its tap shares
  uint32_t next_id_ = 0;
  std::optional<int64_t> overview_due_ns_;
  bool stop_requested_ = false;
  bool drain_requested_ = false;
};

}  // namespace braid
