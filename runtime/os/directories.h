#pragma once

#include <filesystem>
#include <string_view>

namespace braid {

// Creates `path` and its parents. Returns false if `path` already existed.
bool create_directory_tree(const std::filesystem::path& path);

// Creates a new directory, NAME-DATE-TIME, in the working directory.
std::filesystem::path create_dated_directory(std::string_view name);

}  // namespace braid
