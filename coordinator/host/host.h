#pragma once

#include <filesystem>
#include <optional>

#include "coordinator/host/control_channel.h"
#include "runtime/os/child_process.h"

namespace braid {

// Implements `braid host`: launches nodes on request and reports their exits. When the coordinator disconnects for any
// reason, kills the nodes and removes `socket_directory`.
void serve_as_host(const std::filesystem::path& socket_directory);

// The coordinator's handle to a `braid host` process on the same machine.
class LocalHost {
 public:
  explicit LocalHost(const std::filesystem::path& socket_directory);
  LocalHost(const LocalHost&) = delete;
  LocalHost& operator=(const LocalHost&) = delete;
  ~LocalHost() { shut_down(); }

  // Returns when no node is left.
  void shut_down();

  ControlChannel& get_channel() { return *channel_; }
  // The user's standard input and output, as `Launch` names them.
  int get_user_input() const { return user_input_.get(); }
  int get_user_output() const { return user_output_.get(); }

 private:
  FileDescriptor user_input_;
  FileDescriptor user_output_;
  std::optional<ControlChannel> channel_;
  std::optional<ChildProcess> process_;
};

}  // namespace braid
