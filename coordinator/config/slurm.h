#pragma once

#include <string>
#include <vector>

#include "coordinator/config/cluster.h"

namespace braid {

// The hosts of the allocation that this process is in, each with its CPUs as slots. None outside an allocation.
std::vector<Host> get_slurm_allocation();

// Parses Slurm's run-length encoded counts per host, such as `72(x2),36`.
std::vector<uint32_t> parse_slurm_counts(const std::string& text);

}  // namespace braid
