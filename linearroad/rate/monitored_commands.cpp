#include "linearroad/rate/monitored_commands.h"

#include <absl/cleanup/cleanup.h>
#include <absl/strings/ascii.h>

#include <fstream>
#include <nlohmann/json.hpp>
#include <sstream>

#include "proto/detail/format_text.h"
#include "proto/wire/json_codec.h"
#include "runtime/os/child_process.h"
#include "runtime/plugins/plugin_loader.h"

namespace braid::lr {
namespace {

namespace fs = std::filesystem;

constexpr int stop_wait_ms = 10'000;

std::string read_trimmed_file(const fs::path& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return std::string(absl::StripTrailingAsciiWhitespace(text.str()));
}

std::string read_last_line(const fs::path& path) {
  const std::string text = read_trimmed_file(path);
  return text.empty() ? "working" : text.substr(text.rfind('\n') + 1);
}

ExitStatus run_monitored_command(const std::vector<std::string>& command, const fs::path& log,
                                 ResourceMonitor& monitor) {
  ChildProcess child(command, {.log = log});
  // A run stops gracefully on the first signal and immediately on the second. In both cases it stops its servers.
  const absl::Cleanup stop = [&child] {
    for (int signals = 0; signals < 2 && !child.wait_for(0); ++signals) {
      child.signal(SIGTERM);
      child.wait_for(stop_wait_ms);
    }
  };
  while (!child.wait_for(50)) monitor.check([&] { return read_last_line(log); });
  return child.wait();
}

void run_monitored_braid(const std::string& verb, std::vector<std::string> arguments, const fs::path& directory,
                         ResourceMonitor& monitor) {
  arguments.insert(arguments.begin(), {get_executable_directory() / "braid", verb});
  const fs::path log = directory / (verb + ".log");
  const ExitStatus status = run_monitored_command(arguments, log, monitor);
  if (status.code == 2) throw UsageError("{}", read_trimmed_file(log));
  if (!status.ok()) throw Error("braid {} {}: {}; see {}", verb, status.describe(), read_last_line(log), log.string());
}

}  // namespace

void run_monitored_plan(const std::vector<std::string>& arguments, const fs::path& directory,
                        ResourceMonitor& monitor) {
  run_monitored_braid("plan", arguments, directory, monitor);
}

void run_monitored_topology(const std::vector<std::string>& arguments, const fs::path& directory,
                            ResourceMonitor& monitor) {
  std::vector<std::string> run_arguments = arguments;
  run_arguments.insert(run_arguments.end(), {"--out", directory});
  run_monitored_braid("run", run_arguments, directory, monitor);
}

nlohmann::json run_monitored_validation(const ValidationInputs& validation_inputs, const fs::path& directory,
                                        ResourceMonitor& monitor) {
  const fs::path verdict_path = directory / "verdict.json";
  std::vector<std::string> command{get_executable_directory() / "braid-lr", "validate", directory};
  const auto add = [&](const char* option, const std::string& value) {
    if (!value.empty()) command.insert(command.end(), {option, value});
  };
  for (const std::string& input : validation_inputs.inputs) add("--input", input);
  add("--history", validation_inputs.history);
  add("--segment-history", validation_inputs.segment_history);
  add("--queries", join_text(validation_inputs.queries, ","));
  add("--json", verdict_path);

  const fs::path log = directory / "verdict.txt";
  const ExitStatus status = run_monitored_command(command, log, monitor);
  if (!fs::exists(verdict_path)) throw Error("the validator {}: {}", status.describe(), read_trimmed_file(log));
  nlohmann::json verdict = read_json_file(verdict_path);
  verdict["text"] = read_trimmed_file(log);
  return verdict;
}

}  // namespace braid::lr
