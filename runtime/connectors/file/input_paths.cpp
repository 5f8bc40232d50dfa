#include "runtime/connectors/file/input_paths.h"

#include <glob.h>

#include <algorithm>
#include <map>

#include <absl/strings/str_replace.h>
#include "proto/error.h"

namespace braid {
namespace {

namespace fs = std::filesystem;

// The leading directories that exist are no pattern.
std::string escape_existing_prefix(const fs::path& pattern) {
  fs::path prefix = pattern;
  for (std::error_code missing; !fs::exists(prefix, missing);) prefix = prefix.parent_path();
  return absl::StrReplaceAll(prefix.string(),
                             {{"\\", "\\\\"}, {"*", "\\*"}, {"?", "\\?"}, {"[", "\\["}, {"{", "\\{"}}) +
         pattern.string().substr(prefix.string().size());
}

std::vector<std::string> match_pattern(const std::string& pattern) {
  glob_t matches{};
  const auto is_fatal = [](const char* /*path*/, int error) -> int { return error != ENOENT && error != ENOTDIR; };
  if (glob(escape_existing_prefix(pattern).c_str(), GLOB_NOSORT | GLOB_BRACE, is_fatal, &matches) == GLOB_ABORTED)
    throw UsageError("cannot list {}: {}", pattern, errno_text());
  std::vector<std::string> paths(matches.gl_pathv, matches.gl_pathv + matches.gl_pathc);
  globfree(&matches);
  return paths;
}

void list_files(const fs::path& path, const fs::path& run_directory, std::vector<std::string>& files) {
  if (!fs::is_directory(path)) return files.push_back(path);
  if (std::error_code no_run_directory; fs::equivalent(path, run_directory, no_run_directory)) return;
  for (const fs::path& entry : fs::directory_iterator(path)) {
    if (entry.filename().string().find_first_of("._") != 0 && !fs::is_other(entry))
      list_files(entry, run_directory, files);
  }
}

}  // namespace

std::vector<std::string> expand_input_paths(const std::vector<std::string>& inputs, const fs::path& run_directory) {
  std::vector<std::string> files;
  for (const std::string& input : inputs) {
    std::error_code missing;
    const bool is_pattern =
        input.starts_with('/') && input.find_first_of("*?[{") != std::string::npos && !fs::exists(input, missing);
    const auto first = std::ssize(files);
    if (!is_pattern && !(input.starts_with('/') && fs::is_directory(input, missing))) {
      files.push_back(input);
      continue;
    }
    for (const std::string& path : is_pattern ? match_pattern(input) : std::vector{input})
      list_files(path, run_directory, files);
    if (std::ssize(files) == first)
      throw UsageError("no file {} {}", is_pattern ? "matches" : "is in the directory", input);
    std::sort(files.begin() + first, files.end());
  }
  for (std::map<fs::path, std::string> names; const std::string& file : files) {
    std::error_code missing;
    const fs::path target = fs::canonical(file, missing);
    if (const auto [first, is_new] = names.emplace(missing ? fs::path(file) : target, file); !is_new)
      throw UsageError("the input {} is given twice{}", first->second,
                       first->second == file ? "" : ", also as " + file);
  }
  return files;
}

}  // namespace braid
