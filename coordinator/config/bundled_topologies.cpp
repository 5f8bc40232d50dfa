#include "coordinator/config/bundled_topologies.h"

#include <fstream>
#include <map>
#include <sstream>

#include "coordinator/config/name_suggestion.h"
#include "runtime/os/output_file.h"
#include "runtime/plugins/plugin_loader.h"
#include "runtime/text/text_format.h"

namespace braid {
namespace {

namespace fs = std::filesystem;

std::map<std::string, fs::path> list_bundled_files() {
  std::map<std::string, fs::path> files;
  for (const fs::path& file : fs::directory_iterator(get_executable_directory().parent_path() / "share/braid")) {
    if (file.extension() == ".yaml") files[file.stem()] = file;
  }
  return files;
}

fs::path find_bundled_file(const std::string& name) {
  const std::map<std::string, fs::path> files = list_bundled_files();
  if (!files.contains(name)) throw UsageError("{}", describe_unknown_name("topology", name, get_keys(files)));
  return files.at(name);
}

std::string read_bundled_text(const fs::path& file) {
  std::ostringstream text;
  if (!(text << std::ifstream(file).rdbuf())) throw Error("cannot read {}: {}", file.string(), errno_text());
  return text.str();
}

// A bundled topology begins with a comment whose first line is its summary.
std::string read_bundled_summary(const fs::path& file) {
  const std::string text = read_bundled_text(file);
  return text.substr(0, text.find('\n')).substr(std::string_view("# ").size());
}

}  // namespace

std::string resolve_topology_file(const std::string& word, const std::string& path) {
  std::error_code unreachable;
  const bool is_user_file = fs::exists(path, unreachable) && !fs::is_directory(path, unreachable);
  return is_user_file || word.find_first_of("./") != std::string::npos ? path : find_bundled_file(word).string();
}

void print_bundled_topology(const std::string& name) {
  if (!name.empty()) return OutputFile("-").write(read_bundled_text(find_bundled_file(fs::path(name).stem())));
  std::vector<TableRow> rows;
  for (const auto& [each, file] : list_bundled_files()) rows.push_back({each, read_bundled_summary(file)});
  OutputFile("-").write(table(rows, "<<"));
}

}  // namespace braid
