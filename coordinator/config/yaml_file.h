#pragma once

#include <string>

#include "coordinator/config/config_node.h"

namespace braid {

// Throws a UsageError for a file that is unreadable, malformed or too large, or that repeats a key.
ConfigNode read_yaml_file(const std::string& path);

}  // namespace braid
