#pragma once

#include <set>
#include <string>

#include "coordinator/config/cluster.h"
#include "proto/wire/control.h"

namespace braid {

// Returns a notice for each of the run's files or directories that is not in its default location.
std::set<std::string> describe_remote_paths(const control::Assignment& assignment, const Cluster& cluster);

}  // namespace braid
