#include "coordinator/config/slurm.h"

#include <absl/strings/str_split.h>

#include <cstdio>
#include <cstdlib>

#include "proto/error.h"
#include "runtime/os/child_process.h"

namespace braid {
namespace {

// A single host needs no scontrol. That matters in a container, which may have Slurm's variables but not its commands.
std::vector<std::string> expand_host_list(const std::string& list) {
  if (list.find_first_of("[,") == std::string::npos) return {list};
  const auto [status, text] = run_and_capture_output({"scontrol", "show", "hostnames", list});
  if (!status.ok()) throw Error("scontrol {} when asked for the hosts in {}", status.describe(), list);
  return absl::StrSplit(text, '\n', absl::SkipEmpty());
}

}  // namespace

std::vector<uint32_t> parse_slurm_counts(const std::string& text) {
  std::vector<uint32_t> counts;
  for (const absl::string_view run : absl::StrSplit(text, ',')) {
    unsigned count = 0;
    unsigned short hosts = 1;
    if (std::sscanf(std::string(run).c_str(), "%u(x%hu)", &count, &hosts) < 1) return {};
    counts.insert(counts.end(), hosts, count);
  }
  return counts;
}

std::vector<Host> get_slurm_allocation() {
  const char* job = std::getenv("SLURM_JOB_ID");
  const char* list = std::getenv("SLURM_JOB_NODELIST");
  const char* cpus = std::getenv("SLURM_JOB_CPUS_PER_NODE");
  if (job == nullptr || list == nullptr || cpus == nullptr) return {};
  const std::vector<std::string> names = expand_host_list(list);
  const std::vector<uint32_t> counts = parse_slurm_counts(cpus);
  if (counts.size() != names.size()) {
    throw Error("SLURM_JOB_CPUS_PER_NODE is {}, which does not fit the hosts {}", cpus, list);
  }
  std::vector<Host> hosts(names.size());
  for (size_t i = 0; i < names.size(); ++i) {
    hosts[i] = {.name = names[i], .slots = counts[i], .slots_known = true, .slurm_job = job};
  }
  return hosts;
}

}  // namespace braid
