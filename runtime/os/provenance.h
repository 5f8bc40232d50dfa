#pragma once

#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

// The version and hardware information needed to reproduce a result.
namespace braid {

extern const char* const version;
// Abbreviated, with "-dirty" if the tree had changes; "unknown" for a build outside a checkout.
extern const char* const commit;

// Such as "Braid 0.1.0 (1298c8b)".
std::string get_version_text();

std::string get_host_name();
// How many CPUs this process may use, by its affinity mask and its cgroups' quota.
uint32_t get_allowed_cpu_count();

struct Hardware {
  std::string host;
  std::string cpu_model;
  uint32_t cpus = 0;  // the CPUs that this process may use
  uint64_t memory_bytes = 0;
  std::string system;  // kernel and architecture

  static Hardware here();
  // Returns a one-line summary.
  std::string describe() const;
};

// The keys that every report and rating begins with: version, commit, command and hardware.
nlohmann::json provenance(const std::vector<std::string>& command);

}  // namespace braid
