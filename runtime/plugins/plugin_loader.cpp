#include "runtime/plugins/plugin_loader.h"

#include <braid/plugin.h>
#include <dlfcn.h>

#include "runtime/plugins/plugin_guard.h"

namespace braid {
namespace {

void* open_library(const std::filesystem::path& path) {
  // dlopen is declared never to throw, which the library's static initialisers may. This hides that from the compiler.
  void* (*const volatile open)(const char*, int) = dlopen;
  void* library = nullptr;
  try {
    library = open(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  } catch (...) {
    rethrow_with_context("loading the plug-in " + path.string());
  }
  if (library == nullptr) throw UsageError("cannot load a plug-in: {}", dlerror());
  return library;
}

template <class Function>
Function* find_function(void* library, const char* name) {
  return reinterpret_cast<Function*>(dlsym(library, name));
}

void verify_plugin_version(void* library, const std::string& name) {
  const auto get_plugin_version = find_function<decltype(braid_plugin_version)>(library, "braid_plugin_version");
  if (get_plugin_version == nullptr) {
    throw UsageError("{} states no version of Braid; a plug-in must include <braid/plugin.h>", name);
  }
  if (std::string_view(get_plugin_version()) != braid_plugin_version()) {
    throw UsageError("the plug-in {} was built for Braid {}, and this is {}; build it again against {}", name,
                     get_plugin_version(), braid_plugin_version(), get_executable_directory().parent_path().string());
  }
}

}  // namespace

std::filesystem::path get_executable_directory() {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path();
}

std::filesystem::path get_plugin_path(const std::string& name) {
  if (name.find('/') != std::string::npos) return name;
  return get_executable_directory().parent_path() / "lib/braid" / (name + ".so");
}

void load_plugin(const std::string& name, Catalog& catalog) {
  void* library = open_library(get_plugin_path(name));
  verify_plugin_version(library, name);
  const auto add_functions = find_function<decltype(braid_plugin)>(library, "braid_plugin");
  if (add_functions == nullptr) throw UsageError("{} does not define void braid_plugin(braid::Catalog&)", name);
  const Catalog before = catalog;
  try {
    add_functions(catalog);
  } catch (...) {
    rethrow_with_context("braid_plugin of the plug-in " + name);
  }
  guard_functions(name, before, catalog);
}

Catalog load_plugins(const std::vector<std::string>& names) {
  Catalog catalog;
  for (const std::string& name : names) load_plugin(name, catalog);
  return catalog;
}

}  // namespace braid
