#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "proto/catalog.h"

namespace braid {

// The directory of the running executable, which also holds Braid's other executables.
std::filesystem::path get_executable_directory();

// A name with a slash is a path; any other is a plug-in that comes with Braid. Plug-ins are never unloaded.
std::filesystem::path get_plugin_path(const std::string& name);
void load_plugin(const std::string& name, Catalog& catalog);
Catalog load_plugins(const std::vector<std::string>& names);

}  // namespace braid
