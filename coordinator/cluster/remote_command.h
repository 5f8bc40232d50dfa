#pragma once

#include <filesystem>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

// A report lists the run's hosts and how to run a command on each, so `braid top` can reach a run from a login host.
namespace braid {

class Gateways;

nlohmann::json hosts_to_json(const Gateways& gateways);

// If the run in `run_directory` is active on another host, replaces this process with ssh or srun, which runs braid
// there with `arguments`.
void forward_to_coordinator_host(const std::filesystem::path& run_directory, const std::vector<std::string>& arguments);

// Returns the command line that runs the interactive `command` on `host`, from the coordinator's host.
std::vector<std::string> make_run_host_command(const std::filesystem::path& run_directory, const std::string& host,
                                               const std::vector<std::string>& command);

}  // namespace braid
