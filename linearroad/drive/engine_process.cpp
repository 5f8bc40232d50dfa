#include "linearroad/drive/engine_process.h"

#include <poll.h>

#include <format>

#include "linearroad/drive/channel.h"

namespace braid::lr {
namespace {

constexpr int grace_ms = 5000;

std::vector<std::string> make_shell_command(const std::string& command,
                                            const std::map<std::string, std::string>& environment) {
  std::vector<std::string> arguments{"env"};
  for (const auto& [name, value] : environment) arguments.push_back(std::format("{}={}", name, value));
  arguments.insert(arguments.end(), {"sh", "-c", command});
  return arguments;
}

}  // namespace

EngineProcess::EngineProcess(const std::string& command, const std::map<std::string, std::string>& environment,
                             const ChildProcess::Options& streams)
    : shell_(make_shell_command(command, environment), streams) {}

bool EngineProcess::has_exited(int wait_ms) const { return wait_for_events(shell_.exit_descriptor(), POLLIN, wait_ms); }

// The shell is reaped last, so that its process group id cannot be reused before the signals are sent.
ExitStatus EngineProcess::terminate() {
  if (!status_) {
    kill(-shell_.pid(), SIGTERM);
    has_exited(grace_ms);
    kill(-shell_.pid(), SIGKILL);
    status_ = shell_.wait();
  }
  return *status_;
}

}  // namespace braid::lr
