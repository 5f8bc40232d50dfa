#include "linearroad/rate/trial.h"

#include <format>
#include <fstream>

#include "linearroad/drive/answer_recorder.h"
#include "linearroad/rate/monitored_commands.h"
#include "linearroad/rate/usage.h"
#include "proto/detail/format_text.h"
#include "proto/event_time.h"
#include "proto/wire/json_codec.h"
#include "runtime/plugins/plugin_loader.h"
#include "runtime/storage/recovery_files.h"

namespace braid::lr {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

// An empty value selects the topology's default.
std::map<std::string, std::string> get_topology_parameters(const TrialPlan& plan) {
  constexpr std::array store_names{"all", "paced", "none"};
  std::string strides;
  for (const auto& [field, stride] : plan.input.strides) strides += std::format(",{}:{}", field, stride);
  return {{"input", plan.input.path},
          {"history", plan.input.history},
          {"segment_history", plan.input.segment_history},
          {"multiply", std::to_string(plan.copies)},
          {"strides", strides.erase(0, 1)},
          {"pace", format_double(plan.timing.pace)},
          {"pace_from", std::to_string(plan.timing.pace_from)},
          {"fast_forward_queries", "false"},
          {"store", store_names[static_cast<size_t>(plan.store)]},
          {"data", plan.data}};
}

}  // namespace

void verify_assignments(const std::vector<std::string>& assignments) {
  for (const std::string& assignment : assignments) {
    const std::string name = assignment.substr(0, assignment.find('='));
    if (name == assignment) throw UsageError("\"{}\" is neither an option nor NAME=VALUE", assignment);
    if (get_topology_parameters({}).contains(name)) {
      throw UsageError("{}: a rating sets {} itself; braid lr rate --help lists its options", assignment, name);
    }
  }
}

Trial::Trial(const RateOptions& options, TrialPlan plan, Budget budget, ProgressLog& progress_log)
    : options_(options), plan_(std::move(plan)), monitor_(budget, options.out, progress_log) {
  fs::create_directories(plan_.directory);
}

Trial::~Trial() {
  std::error_code ignored;
  for (const char* directory : {histories_directory, scratch_directory})
    fs::remove_all(plan_.directory / directory, ignored);
  remove_checkpoints(plan_.directory);
  if (plan_.keep_answers) return;
  for (const validator::Query query : validator::all_queries)
    fs::remove(plan_.directory / get_answer_file_name(query), ignored);
}

json Trial::run() {
  options_.is_braid() ? run_braid() : drive_engine();
  return read_json_file(plan_.directory / "report.json");
}

void Trial::run_braid() {
  const fs::path bundled_topology = get_executable_directory().parent_path() / "share/braid/linear-road.yaml";
  std::vector<std::string> arguments{options_.topology.empty() ? bundled_topology.string() : options_.topology};
  for (const auto& [name, value] : get_topology_parameters(plan_)) {
    if (!value.empty()) arguments.push_back(std::format("{}={}", name, value));
  }
  arguments.insert(arguments.end(), options_.assignments.begin(), options_.assignments.end());
  const auto sets_checkpoints = [](const std::string& assignment) { return assignment.starts_with("checkpoint="); };
  if (!plan_.checkpoints && std::ranges::none_of(arguments, sets_checkpoints)) arguments.emplace_back("checkpoint=off");
  run_monitored_topology(arguments, plan_.directory, monitor_);
}

void Trial::drive_engine() {
  const DriveOptions drive_options{.inputs = {plan_.input.path},
                                   .history = plan_.input.history,
                                   .segment_history = plan_.input.segment_history,
                                   .multiplication = {plan_.copies, plan_.input.strides},
                                   .timing = plan_.timing,
                                   .engine = options_.engine,
                                   .store = plan_.store,
                                   .out = plan_.directory,
                                   .command = options_.command};
  drive(drive_options, [this](int64_t time) {
    monitor_.check([time] { return std::format("minute {}", time / seconds_per_minute); });
  });
}

json Trial::validate() {
  const TrialInput& input = plan_.input;
  return run_monitored_validation({{input.path}, input.history, input.segment_history, options_.queries},
                                  plan_.directory, monitor_);
}

uint64_t Trial::get_history_bytes() const {
  return get_directory_bytes(plan_.data) + get_directory_bytes(plan_.directory / histories_directory) +
         get_directory_bytes(plan_.directory / scratch_directory);
}

}  // namespace braid::lr
