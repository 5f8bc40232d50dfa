#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "coordinator/cluster/protocol.h"
#include "coordinator/config/cluster.h"
#include "proto/plan/plan.h"

// Preflight checks: whether each host has what its nodes require.
namespace braid {

// Describes the file at `path` by its size and a checksum of its first `max_bytes`.
std::string get_file_fingerprint(const std::filesystem::path& path, uint64_t max_bytes);

// Indexed by host.
using PreflightRequests = std::vector<gateway::PreflightRequest>;

// Returns the requirements of `plan`: plug-ins, inputs, histories and shard data directories.
PreflightRequests plan_preflight(const Plan& plan, const Cluster& cluster);
// Returns a requirement of `kind` for the file of each remote writer, which goes to `run_directory` on its host.
PreflightRequests plan_remote_output_checks(const Plan& plan, const Cluster& cluster, const std::string& run_directory,
                                            gateway::Requirement::Kind kind);
// Returns requests that remove the checkpoints of a complete run from `run_directory` on every host.
PreflightRequests plan_checkpoint_cleanup(const Cluster& cluster, const std::string& run_directory);

// Checks `request` on this host. Creates required directories, and removes obsolete or replaced files.
gateway::PreflightResponse run_preflight(const gateway::PreflightRequest& request);

// Returns one line for each problem, with its host and a hint.
std::vector<std::string> collect_problems(const Cluster& cluster, const PreflightRequests& requests,
                                          const std::vector<gateway::PreflightResponse>& responses);

}  // namespace braid
