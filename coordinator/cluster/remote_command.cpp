#include "coordinator/cluster/remote_command.h"

#include <sys/stat.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "coordinator/cluster/gateways.h"
#include "coordinator/report/run_directory.h"
#include "proto/wire/json_codec.h"
#include "proto/wire/json_fields.h"

namespace braid {

BRAID_JSON(Host, field("name", value.name), field("address", value.address), field("slots", value.slots),
           field("cpus", value.cpus), field("braid", value.braid), field("slurm_job", value.slurm_job),
           field("ssh", value.ssh), field("login", value.login))

namespace {

// Returns no hosts unless the run is active. Host entries contain commands, so another user's report is not trusted.
std::vector<Host> read_live_run_hosts(const std::filesystem::path& run_directory) try {
  struct stat status{};
  if (stat(get_report_path(run_directory).c_str(), &status) != 0 || status.st_uid != geteuid()) return {};
  const nlohmann::json report = read_json_file(get_report_path(run_directory));
  return report.at("status") == "running" ? report.at("hosts").get<std::vector<Host>>() : std::vector<Host>{};
} catch (const nlohmann::json::exception&) {
  return {};
}

Session get_session_type() {
  return isatty(STDIN_FILENO) && isatty(STDOUT_FILENO) ? Session::terminal : Session::piped;
}

}  // namespace

nlohmann::json hosts_to_json(const Gateways& gateways) {
  nlohmann::json hosts = gateways.get_cluster().hosts;
  for (const auto& [host, remote] : gateways.get_remotes()) {
    hosts[host]["clock_ahead_ms"] = static_cast<double>(-remote.clock.offset_ns) / ns_per_ms;
    hosts[host]["clock_error_ms"] = static_cast<double>(remote.clock.error_ns) / ns_per_ms;
  }
  return hosts;
}

void forward_to_coordinator_host(const std::filesystem::path& run_directory,
                                 const std::vector<std::string>& arguments) {
  const std::vector<Host> hosts = read_live_run_hosts(run_directory);
  if (hosts.empty() || is_local_host_name(hosts.front().name) || std::getenv("BRAID_FOLLOWED") != nullptr) return;
  std::vector<std::string> command{"env", "--chdir=" + std::filesystem::current_path().string(), "BRAID_FOLLOWED=1",
                                   hosts.front().braid};
  command.insert(command.end(), arguments.begin(), arguments.end());
  replace_process(make_remote_command(hosts.front(), command, get_session_type()));
}

std::vector<std::string> make_run_host_command(const std::filesystem::path& run_directory, const std::string& host,
                                               const std::vector<std::string>& command) {
  const std::vector<Host> hosts = read_live_run_hosts(run_directory);
  const auto found = std::ranges::find(hosts, host, &Host::name);
  if (found == hosts.end()) throw Error("the report in {} has no entry for the host {}", run_directory.string(), host);
  return make_remote_command(*found, command, get_session_type());
}

}  // namespace braid
