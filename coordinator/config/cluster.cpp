#include "coordinator/config/cluster.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <format>

#include "coordinator/config/config_text.h"
#include "coordinator/config/slurm.h"
#include "coordinator/config/yaml_file.h"
#include "runtime/os/provenance.h"
#include "runtime/plugins/plugin_loader.h"

namespace braid {
namespace {

namespace fs = std::filesystem;

constexpr size_t max_hosts = 255;
constexpr uint32_t max_slots = 4096;

// `name` must not look like an ssh option, or contain metacharacters for the shell of a ProxyCommand.
std::string check_host_name(const ConfigNode& setting, const std::string& name, std::string_view punctuation) {
  const auto allowed = [&](char letter) {
    return absl::ascii_isalnum(letter) || punctuation.find(letter) != name.npos;
  };
  if (name.empty() || name.front() == '-' || !std::ranges::all_of(name, allowed)) {
    setting.throw_invalid_setting(
        std::format("\"{}\" cannot name a host; use letters, digits and {}", name, punctuation));
  }
  return name;
}

// Parses `get_text`, such as db1 or alice@db1.
Host parse_host(const ConfigNode& setting, const std::string& text) {
  return {.name = check_host_name(setting, text.substr(text.rfind('@') + 1), "._-:"),
          .login = check_host_name(setting, text, "._-:@")};
}

// `installed` is a path on the remote host, where ssh starts in the home directory.
std::string get_installed_executable(const std::string& installed) {
  const fs::path path = (installed == "~" || installed.starts_with("~/") ? "." + installed.substr(1) : installed) + "/";
  const fs::path directory = "." / path.lexically_normal().parent_path();
  if (directory.string().ends_with("/bin/braid")) return directory;
  return directory / (directory.filename() == "bin" ? "braid" : "bin/braid");
}

// srun does not start in the home directory, but gives its tasks this process's HOME.
std::string resolve_for_slurm(const Host& host) {
  if (host.braid.starts_with('/')) return host.braid;
  const char* home = std::getenv("HOME");
  if (home == nullptr) throw UsageError("HOME is not set, so give \"braid\" of {} as an absolute path", host.name);
  return (fs::path(home) / host.braid).lexically_normal();
}

Host read_host_entry(const ConfigNode& entry) {
  entry.check_keys({"name", "address", "login", "slots", "braid", "data"});
  const ConfigNode name = entry[entry["name"].is_set() || !entry["address"].is_set() ? "name" : "address"];
  Host host = parse_host(name, name.get_text());
  if (const ConfigNode address = entry["address"]; address.is_set()) {
    host.address = check_host_name(address, address.get_text(), "._-:");
    host.login.replace(host.login.rfind('@') + 1, std::string::npos, host.address);
  }
  if (const ConfigNode login = entry["login"]; login.is_set())
    host.login = check_host_name(login, login.get_text(), "._-:@/");
  host.slots_known = !entry["slots"].is_automatic();
  if (host.slots_known) host.slots = entry["slots"].get_integer(0, max_slots, 0);
  if (entry["braid"].is_set()) host.braid = get_installed_executable(entry["braid"].get_text());
  for (const ConfigNode& directory : entry["data"].get_items()) {
    if (!directory.get_text().starts_with('/')) directory.throw_invalid_value("a path from /, as that host sees it");
    host.data.push_back(directory.get_text());
  }
  return host;
}

std::vector<Host> read_host_list(const ConfigNode& list) {
  std::vector<Host> hosts;
  const auto add = [&](const ConfigNode& setting, Host host) {
    const auto same = [&](const Host& other) {
      return other.name == host.name || (is_local_host_name(other.name) && is_local_host_name(host.name));
    };
    if (std::ranges::any_of(hosts, same))
      setting.throw_invalid_setting(std::format("{} is listed twice; give it slots", host.name));
    if (hosts.size() == max_hosts) setting.throw_invalid_setting(std::format("there are over {} hosts", max_hosts));
    hosts.push_back(std::move(host));
  };
  for (const ConfigNode& item : list.get_items()) {
    if (item.kind == ConfigNode::Kind::map) {
      add(item, read_host_entry(item));
    } else {
      for (const std::string& name : item.get_words()) add(item, parse_host(item, name));
    }
  }
  return hosts;
}

bool is_hosts_file_name(const ConfigNode& hosts) {
  if (hosts.kind != ConfigNode::Kind::scalar) return false;
  const std::string& text = hosts.get_text();
  std::error_code missing;
  return text.find('/') != std::string::npos || text.ends_with(".yaml") || text.ends_with(".yml") ||
         text.ends_with(".txt") || fs::is_regular_file(hosts.get_path(), missing);
}

// Host files usually have one name per line. That is valid YAML too, unless comments separate the names.
ConfigNode read_hosts_file(const std::string& path) {
  constexpr size_t max_lines = 10'000;
  ConfigNode names{.kind = ConfigNode::Kind::list, .key = "hosts", .source_location = path};
  if (!fs::is_regular_file(path)) return read_yaml_file(path);
  size_t line_number = 0;
  for (const absl::string_view line : absl::StrSplit(read_config_text(path), '\n')) {
    if (++line_number == max_lines) return read_yaml_file(path);
    const std::string text(absl::StripAsciiWhitespace(line.substr(0, line.find('#'))));
    if (text.find_first_of(":[{\"'") != std::string::npos || text.starts_with('-')) return read_yaml_file(path);
    names.children.push_back(
        {.kind = ConfigNode::Kind::scalar, .scalar = text, .source_location = std::format("{}:{}", path, line_number)});
  }
  return names;
}

struct Sections {
  ConfigNode hosts;
  ConfigNode placement;
  ConfigNode network;
};

// A hosts file has the same keys as a topology, and each overrides the topology's. The file may also be a bare list.
Sections read_cluster_sections(const Topology& topology) {
  const ConfigNode& parameter = topology.parameters.at("hosts");
  Sections sections{parameter.is_set() ? parameter : topology.root["hosts"], topology.root["place"],
                    topology.root["network"]};
  if (!is_hosts_file_name(sections.hosts)) return sections;
  const ConfigNode file = read_hosts_file(sections.hosts.get_path());
  if (file.kind != ConfigNode::Kind::map) return {file, sections.placement, sections.network};
  file.check_keys({"hosts", "place", "network"});
  return {file["hosts"], file["place"].is_set() ? file["place"] : sections.placement,
          file["network"].is_set() ? file["network"] : sections.network};
}

Network read_network(const ConfigNode& section) {
  section.check_keys({"ports", "encrypt", "patience", "ssh"});
  Network network{.encrypt = section["encrypt"].get_flag(true)};
  network.heartbeat_timeout_ms = section["patience"].get_milliseconds(network.heartbeat_timeout_ms);
  if (network.heartbeat_timeout_ms < 1000 || network.heartbeat_timeout_ms > 3'600'000)
    section["patience"].throw_invalid_value("from 1s to 1h");
  if (const ConfigNode ports = section["ports"]; !ports.is_automatic()) {
    const std::pair<std::string, std::string> ends = absl::StrSplit(ports.get_text(), absl::MaxSplits('-', 1));
    uint32_t first = 0;
    uint32_t last = 0;
    if (!absl::SimpleAtoi(ends.first, &first) || !absl::SimpleAtoi(ends.second, &last) || first < 1 || first > last ||
        last > UINT16_MAX) {
      ports.throw_invalid_value("a range, such as 40000-40999");
    }
    network.first_port = first;
    network.last_port = last;
  }
  return network;
}

// A scalar is split at spaces; the items of a list are not.
std::vector<std::string> read_ssh_command(const ConfigNode& ssh) {
  if (ssh.kind == ConfigNode::Kind::scalar) return absl::StrSplit(ssh.get_text(), ' ', absl::SkipEmpty());
  std::vector<std::string> words;
  for (const ConfigNode& word : ssh.get_items()) words.push_back(word.get_text());
  return words;
}

}  // namespace

bool is_local_host_name(const std::string& name) {
  const std::string own = get_host_name();
  const char* slurm_name = std::getenv("SLURMD_NODENAME");
  return name == "localhost" || name == own || name == own.substr(0, own.find('.')) ||
         (slurm_name != nullptr && name == slurm_name);
}

Cluster Cluster::from_topology(const Topology& topology, uint32_t cpus) {
  const auto [listed, placement, network] = read_cluster_sections(topology);
  const std::vector<Host> allocation = get_slurm_allocation();
  const std::vector<std::string> ssh = read_ssh_command(network["ssh"]);
  Cluster cluster{listed.is_set() ? read_host_list(listed) : allocation, read_network(network), placement};
  if (listed.is_set() && cluster.hosts.empty()) listed.throw_invalid_setting("this lists no host");

  for (Host& host : cluster.hosts) {
    if (const auto allocated = std::ranges::find(allocation, host.name, &Host::name); allocated != allocation.end()) {
      host.slurm_job = allocated->slurm_job;
      if (!std::exchange(host.slots_known, true)) host.slots = allocated->slots;
    }
    if (!host.slots_known) host.slots = cpus;
  }
  std::vector<Host>& hosts = cluster.hosts;
  auto local_host = std::ranges::find_if(hosts, is_local_host_name, &Host::name);
  if (local_host == hosts.end())
    local_host = hosts.insert(local_host, {.name = get_host_name(), .slots = hosts.empty() ? cpus : 0});
  if (local_host->name == "localhost") local_host->name = get_host_name();
  for (Host& host : hosts) {
    host.cpus = cpus;
    if (host.login.empty() || host.login == "localhost") host.login = host.name;
    if (host.braid.empty() || &host == &*local_host) host.braid = get_executable_directory() / "braid";
    if (!host.slurm_job.empty()) host.braid = resolve_for_slurm(host);
    if (!ssh.empty()) host.ssh = ssh;
  }
  local_host->default_data = DataDirectory::here();
  std::rotate(hosts.begin(), local_host, local_host + 1);
  if (cluster.get_slot_count() == 0) listed.throw_invalid_setting("no host has a slot");
  return cluster;
}

uint32_t Cluster::get_slot_count() const {
  uint32_t total = 0;
  for (const Host& host : hosts) total += host.slots;
  return total;
}

size_t Cluster::find_host_index(const std::string& name) const {
  const size_t index = std::ranges::find(hosts, name, &Host::name) - hosts.begin();
  return index == hosts.size() && is_local_host_name(name) ? coordinator_member : index;
}

}  // namespace braid
