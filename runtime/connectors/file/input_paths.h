#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace braid {

// Replaces each directory and glob pattern of `inputs` by its files, sorted by path. A directory's files are all those
// below it, except within `run_directory` and under names that begin with `.` or `_`. Throws a UsageError if one has no
// file, or if a file occurs twice.
std::vector<std::string> expand_input_paths(const std::vector<std::string>& inputs,
                                            const std::filesystem::path& run_directory = {});

}  // namespace braid
