#include "coordinator/cluster/preflight.h"

#include <unistd.h>

#include <algorithm>
#include <format>
#include <fstream>

#include "runtime/connectors/file/input_paths.h"
#include "runtime/os/directories.h"
#include "runtime/plugins/plugin_loader.h"
#include "runtime/storage/checksum.h"
#include "runtime/storage/recovery_files.h"
#include "runtime/text/text_format.h"

namespace braid {
namespace {

namespace fs = std::filesystem;

using gateway::CheckResult;
using gateway::Requirement;
using Kind = Requirement::Kind;

// A history may be 100 GB, so its fingerprint covers only its size and a prefix.
constexpr uint64_t history_sample_bytes = 1 << 20;

void add_requirement(gateway::PreflightRequest& request, Requirement requirement) {
  const bool is_file = requirement.kind == Kind::plugin || requirement.path.starts_with('/');
  if (is_file && std::ranges::count(request.requirements, requirement.path, &Requirement::path) == 0)
    request.requirements.push_back(std::move(requirement));
}

void require_readable(const fs::path& path) {
  if (access(path.c_str(), R_OK) != 0) throw Error("cannot read {}: {}", path.string(), errno_text());
  if (fs::is_directory(path)) throw Error("{} is a directory", path.string());
}

// Checks or prepares `requirement` on this host. Returns the file's fingerprint, if the kind has one.
std::string check_requirement(const Requirement& requirement) {
  const fs::path path =
      requirement.kind == Kind::plugin ? get_plugin_path(requirement.path) : fs::path(requirement.path);
  switch (requirement.kind) {
    case Kind::input:
      std::ranges::for_each(expand_input_paths({path}), require_readable);
      break;
    case Kind::history:
    case Kind::plugin:
      require_readable(path);
      return get_file_fingerprint(path, requirement.kind == Kind::history ? history_sample_bytes : UINT64_MAX);
    case Kind::data_directory:
      create_directory_tree(path);
      break;
    case Kind::obsolete_checkpoints:
      remove_checkpoints(path);
      rmdir(path.c_str());  // succeeds if the directory held only checkpoints
      break;
    case Kind::resumed_output:
      create_directory_tree(path.parent_path());
      break;
    case Kind::replaced_output:
      fs::remove(path);
      [[fallthrough]];
    case Kind::new_output:
      create_directory_tree(path.parent_path());
      if (fs::exists(path)) throw Error("{} already exists", requirement.path);
  }
  return "";
}

std::string get_requirement_hint(const Requirement& requirement, const std::string& host) {
  switch (requirement.kind) {
    case Kind::input:
    case Kind::history:
      return std::format("copy it to {}, or place {} on a host that has it", host, requirement.stage);
    case Kind::plugin:
      return std::format("copy this host's build of it to {}", host);
    case Kind::data_directory:
      return std::format("name another directory with {}'s \"data\" key", host);
    case Kind::new_output:
      return "choose another --out, or add --overwrite";
    default:
      break;
  }
  return "choose another --out";
}

}  // namespace

std::string get_file_fingerprint(const fs::path& path, uint64_t max_bytes) {
  const uint64_t size = fs::file_size(path);
  std::string bytes(std::min(size, max_bytes), '\0');
  std::ifstream(path).read(bytes.data(), bytes.size());
  Checksum checksum;
  checksum.add(bytes);
  return std::format("{} bytes, checksum {}", format_thousands(size), checksum.hex());
}

PreflightRequests plan_preflight(const Plan& plan, const Cluster& cluster) {
  PreflightRequests requests(cluster.hosts.size());
  for (const NodePlan& node : plan.nodes) {
    gateway::PreflightRequest& request = requests[cluster.find_host_index(node.host)];
    for (const std::string& plugin : plan.plugins) {
      for (gateway::PreflightRequest* each : {&request, &requests[coordinator_member]})
        add_requirement(*each, {Kind::plugin, plugin});
    }
    if (const auto* reader = std::get_if<ReaderPlan>(&node.role)) {
      for (const std::string& input : reader->inputs) add_requirement(request, {Kind::input, input, node.stage});
    } else if (const auto* shard = std::get_if<ShardPlan>(&node.role)) {
      if (!shard->server) add_requirement(request, {Kind::data_directory, shard->data});
      for (const HistoryPlan& history : shard->histories) {
        if (!history.get_user_table()) add_requirement(request, {Kind::history, history.source, node.stage});
      }
    } else if (const auto* call = std::get_if<CallPlan>(&node.role)) {
      add_requirement(request, {Kind::data_directory, call->data});
      if (call->history) add_requirement(request, {Kind::history, call->history->source, node.stage});
    }
  }
  return requests;
}

PreflightRequests plan_remote_output_checks(const Plan& plan, const Cluster& cluster, const std::string& run_directory,
                                            Kind kind) {
  PreflightRequests requests(cluster.hosts.size());
  for (const NodePlan& node : plan.nodes) {
    const size_t host = cluster.find_host_index(node.host);
    if (const WriterPlan* writer = get_writer(node); writer != nullptr && host != coordinator_member) {
      add_requirement(requests[host], {kind, fs::path(run_directory) / writer->file});
    }
  }
  return requests;
}

PreflightRequests plan_checkpoint_cleanup(const Cluster& cluster, const std::string& run_directory) {
  return {cluster.hosts.size(), gateway::PreflightRequest{{{Kind::obsolete_checkpoints, run_directory}}}};
}

gateway::PreflightResponse run_preflight(const gateway::PreflightRequest& request) {
  gateway::PreflightResponse response;
  for (const Requirement& requirement : request.requirements) {
    try {
      response.results.push_back({.fingerprint = check_requirement(requirement)});
    } catch (const std::exception& error) {
      response.results.push_back({.problem = error.what()});
    }
  }
  return response;
}

std::vector<std::string> collect_problems(const Cluster& cluster, const PreflightRequests& requests,
                                          const std::vector<gateway::PreflightResponse>& responses) {
  std::vector<std::string> problems;
  std::map<std::string, std::pair<std::string, std::string>> first_seen;  // by path, the host and its fingerprint
  for (size_t host = 0; host < requests.size(); ++host) {
    const std::string& name = cluster.hosts[host].name;
    for (size_t i = 0; i < requests[host].requirements.size(); ++i) {
      const Requirement& requirement = requests[host].requirements[i];
      auto [problem, fingerprint] = responses[host].results.at(i);
      if (!fingerprint.empty()) {
        const auto& [other, expected] = first_seen.try_emplace(requirement.path, name, fingerprint).first->second;
        if (fingerprint != expected) {
          problem =
              std::format("{}{} ({}) is not the one on {} ({})", requirement.kind == Kind::plugin ? "the plug-in " : "",
                          requirement.path, fingerprint, other, expected);
        }
      }
      if (!problem.empty())
        problems.push_back(std::format("{}: {}; {}", name, problem, get_requirement_hint(requirement, name)));
    }
  }
  return problems;
}

}  // namespace braid
