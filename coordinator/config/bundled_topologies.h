#pragma once

#include <string>

// The topologies that come with Braid. Each is named for its file without `.yaml`, such as `linear-road`.
namespace braid {

// Resolves the user's argument `word`, which is `path` when interpreted as a path. An existing file takes precedence
// over a bundled topology. Throws UsageError if `word` can only be a name and no bundled topology has it.
std::string resolve_topology_file(const std::string& word, const std::string& path);

// Prints the bundled topology `name`, or lists them all if `name` is empty.
void print_bundled_topology(const std::string& name);

}  // namespace braid
