#pragma once

#include <optional>
#include <string>
#include <vector>

#include "coordinator/cluster/stdio_channel.h"
#include "coordinator/config/cluster.h"
#include "runtime/os/child_process.h"

namespace braid {

enum class Session : uint8_t {
  unattended,  // ssh must never prompt
  piped,
  terminal,
};

// Returns the ssh or srun command line that runs `command` on `host`. Arguments arrive unchanged.
std::vector<std::string> make_remote_command(const Host& host, const std::vector<std::string>& command,
                                             Session session);

// The ssh or srun process that runs a host's gateway.
class RemoteLauncher {
 public:
  explicit RemoteLauncher(const Host& host);

  StdioChannel& get_channel() { return *channel_; }
  int exit_descriptor() const { return process_->exit_descriptor(); }
  bool wait_for_exit(int timeout_ms = 0) { return process_->wait_for(timeout_ms).has_value(); }
  // Returns the launcher's exit status and the tail of its and the gateway's standard error. Waits briefly for the
  // exit.
  std::string get_exit_diagnostics();
  // Returns a hint for a gateway that never responded.
  std::string get_error_hint();
  // Closing the channel makes the gateway exit.
  void close_channel() { channel_.reset(); }

 private:
  const Host& host_;
  FileDescriptor errors_;
  std::optional<StdioChannel> channel_;
  std::optional<ChildProcess> process_;
};

}  // namespace braid
