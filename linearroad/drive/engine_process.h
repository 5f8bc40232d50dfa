#pragma once

#include <map>
#include <string>

#include "runtime/os/child_process.h"

namespace braid::lr {

// Runs a user's shell command. The destructor terminates its process group.
class EngineProcess {
 public:
  EngineProcess(const std::string& command, const std::map<std::string, std::string>& environment,
                const ChildProcess::Options& streams);
  ~EngineProcess() { terminate(); }

  bool has_exited(int wait_ms = 0) const;
  // Sends SIGTERM, then SIGKILL after a grace period.
  ExitStatus terminate();

 private:
  ChildProcess shell_;
  std::optional<ExitStatus> status_;
};

}  // namespace braid::lr
