#include "linearroad/sweep/measurement.h"

#include <format>
#include <fstream>
#include <nlohmann/json.hpp>

#include "linearroad/rate/monitored_commands.h"
#include "linearroad/schemas/schemas.h"
#include "linearroad/validator/answer.h"
#include "proto/wire/json_codec.h"
#include "runtime/os/directories.h"
#include "runtime/storage/recovery_files.h"

namespace braid::lr {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;
using Result = Measurement::Result;

void add_output(const json& output, Measurement& run) {
  const auto update_max = [](int64_t& max_ms, int64_t ms) { max_ms = std::max(max_ms, ms); };
  run.late += output.at("late").get<uint64_t>();
  update_max(run.p99_ms, output.at("response_ms").at("p99"));
  update_max(run.worst_ms, output.at("response_ms").at("max"));
  for (const json& minute : output.at("minutes")) {
    update_max(run.worst_ms_by_minute[minute.at("minute").get<int64_t>()], minute.at("max_ms"));
  }
  const int64_t deadline_ms = output.at("deadline_ms");
  if (deadline_ms > 0 && (run.deadline_ms == 0 || deadline_ms < run.deadline_ms)) run.deadline_ms = deadline_ms;
}

void add_node(const json& node, Measurement& run) {
  const std::string name = node.at("stage");
  auto stage = std::ranges::find(run.stages, name, &Measurement::Stage::name);
  if (stage == run.stages.end()) stage = run.stages.insert(stage, {name});
  ++stage->nodes;
  stage->cpu_seconds += node.at("cpu_seconds").get<double>();
}

// Returns null unless the run wrote its final report.
json read_final_report(const fs::path& directory) try {
  json report = read_json_file(directory / "report.json");
  return report.at("status") != "running" ? report : json();
} catch (const json::exception&) {
  return {};
}

void add_report(const json& report, Measurement& run) {
  run.reported = true;
  run.rows = report.at("rows_in");
  run.seconds = report.at("seconds");
  run.startup_seconds = report.at("startup_seconds");
  for (const json& output : report.at("outputs")) add_output(output, run);
  for (const json& node : report.at("nodes")) add_node(node, run);
  if (const json& incidents = report.at("incidents"); run.cause.empty() && !incidents.empty()) {
    run.cause = std::format("the run time includes a recovery: {}", incidents.front().at("what").get<std::string>());
  }
}

// Reads the paths from the plan, which has them resolved wherever they were set. `queries` is empty unless the run is
// Linear Road.
ValidationInputs get_validation_inputs(const json& report) {
  ValidationInputs validation_inputs;
  for (const json& node : report.at("plan").at("nodes")) {
    const json& role = node.at("role").at("value");
    if (node.at("verb") == "read") {
      if (role.at("schema") != events::schema().name) return {};
      role.at("inputs").get_to(validation_inputs.inputs);
    }
    const json history = role.value("history", json());
    if (history.is_null()) continue;
    if (history.at("function") == "lr.expenditure") validation_inputs.history = history.at("source");
    if (history.at("function") == "lr.travel_time") validation_inputs.segment_history = history.at("source");
  }
  for (const validator::Query query : validator::all_queries) {
    if (report.at("outputs").contains(validator::output_names[query])) validation_inputs.queries.insert(query);
  }
  if (validation_inputs.history.empty()) validation_inputs.queries.erase(validator::expenditure_query);
  if (validation_inputs.segment_history.empty()) validation_inputs.queries.erase(validator::travel_query);
  return validation_inputs;
}

// Judges correctness only, not timeliness.
Result judge(const fs::path& directory, const SweepOptions& options, ProgressLog& progress_log) {
  const json report = read_final_report(directory);
  if (report.is_null() || report.at("status") != "complete")
    throw Error("the run was stopped before the end of its input");
  const ValidationInputs validation_inputs = get_validation_inputs(report);
  if (!options.validate || validation_inputs.queries.empty()) return Result::unjudged;
  ResourceMonitor monitor(Budget::from_free_resources(directory), directory, progress_log);
  return run_monitored_validation(validation_inputs, directory, monitor).at("correct") ? Result::passed : Result::wrong;
}

void remove_large_files(const json& report, const fs::path& directory) {
  for (const json& output : report.at("outputs")) fs::remove(directory / output.at("file").get<fs::path>().filename());
  remove_checkpoints(directory);
}

}  // namespace

std::string_view get_name(Result result) {
  return std::array{"passed", "unjudged", "late", "wrong", "failed"}[static_cast<size_t>(result)];
}

Measurement measure_point(const Point& point, const std::string& directory, const SweepOptions& options,
                          ProgressLog& progress_log) {
  const fs::path path = options.out / directory;
  create_directory_tree(path);
  Budget budget = Budget::from_free_resources(path);
  budget.seconds = options.timeout_seconds;

  Measurement run{.directory = directory};
  try {
    ResourceMonitor monitor(budget, path, progress_log);
    run_monitored_topology(point.arguments, path, monitor);
    run.result = judge(path, options, progress_log);
  } catch (const Error& error) {
    run.cause = error.what();
  }
  const json report = read_final_report(path);
  if (!report.is_null()) add_report(report, run);
  run.validated = run.result == Result::passed || run.result == Result::wrong;
  if (run.late > 0) run.result = std::max(run.result, Result::late);
  if (run.result == Result::wrong) {
    run.cause = std::format("see {}", (path / "verdict.txt").string());
  } else if (!options.keep_answers && run.reported) {
    remove_large_files(report, path);
  }
  return run;
}

}  // namespace braid::lr
