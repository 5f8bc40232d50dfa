#include "linearroad/drive/drive.h"

#include <format>
#include <nlohmann/json.hpp>

#include "linearroad/datagen/row_file.h"
#include "linearroad/drive/engine_link.h"
#include "linearroad/drive/histories.h"
#include "linearroad/schemas/schemas.h"
#include "proto/wire/json_codec.h"
#include "runtime/connectors/file/open_rows.h"
#include "runtime/os/provenance.h"
#include "runtime/replay/strides.h"
#include "runtime/report/run_report.h"

namespace braid::lr {
namespace {

namespace fs = std::filesystem;

struct HistoryFile {
  const std::string& source;
  const Schema& schema;
  const char* name;
  const char* variable;
};

std::array<HistoryFile, 2> get_history_files(const DriveOptions& options) {
  return {{{options.history, toll_history::schema(), "history.csv", "LR_HISTORY"},
           {options.segment_history, segment_history::schema(), "segment-history.csv", "LR_SEGMENT_HISTORY"}}};
}

Multiplication complete_multiplication(const DriveOptions& options) {
  Sources sources;
  for (const std::string& input : options.inputs) sources.emplace(input, &events::schema());
  for (const HistoryFile& history : get_history_files(options)) {
    if (!history.source.empty()) sources.emplace(history.source, &history.schema);
  }
  return fill_missing_strides(options.multiplication, sources);
}

// Returns the environment variables that give the engine the paths.
Environment prepare_files(const DriveOptions& options, const Multiplication& multiplication) {
  Environment environment;
  for (const HistoryFile& history : get_history_files(options)) {
    std::string& path = environment[history.variable];
    if (history.source.empty()) continue;
    fs::create_directories(options.out / histories_directory);
    path = fs::absolute(options.out / histories_directory / history.name);
    write_multiplied(history.source, history.schema, multiplication, path);
  }
  if (!options.engine.command.empty()) {
    environment["LR_SCRATCH"] = fs::absolute(options.out / scratch_directory);
    fs::create_directories(environment["LR_SCRATCH"]);
  }
  return environment;
}

nlohmann::json settings_to_json(const DriveOptions& options, const Multiplication& multiplication) {
  nlohmann::json report = provenance(options.command);
  report.update({{"format", report_format},
                 {"engine", options.engine.command},
                 {"layout", options.engine.layout},
                 {"multiply", multiplication.copies},
                 {"strides", multiplication.strides},
                 {"pace", options.timing.pace},
                 {"pace_from", options.timing.pace_from},
                 {"fast_forward_queries", true}});
  return report;
}

nlohmann::json statistics_to_json(const SendStatistics& sent) {
  return {{"summary", format_pace_summary(sent)},
          {"worst_lag_ms", static_cast<double>(sent.worst_lag_ns) / ns_per_ms},
          {"lagging_seconds", sent.lagging_seconds},
          {"worst_delivery_ms", static_cast<double>(sent.worst_delivery_ns) / ns_per_ms}};
}

void write_report(nlohmann::json report, AnswerRecorder& recorder, const fs::path& directory) {
  recorder.close();
  std::map<std::string, ResponseByMinute> minutes;
  for (const validator::Query query : validator::all_queries) {
    const std::string name(validator::output_names[query]);
    const OutputMetrics metrics = recorder.get_metrics(query);
    report["outputs"][name] = make_output_json({get_answer_file_name(query), validator::deadlines_ms[query]}, metrics);
    minutes[name] = metrics.by_minute;
  }
  report["counters"]["other_lines"] = recorder.get_other_line_count();
  replace_file(directory / "minutes.csv", format_minutes_csv(minutes));
  replace_file(directory / "report.json", format_json(report));
}

}  // namespace

void EngineOptions::verify() const {
  if (to != "-" && !Address::parse(to)) throw UsageError("--to {}: it must be -, tcp:PORT or tcp:HOST:PORT", to);
  if (!answers.empty() && answers != "-" && !Address::parse(answers) && !fs::is_fifo(answers)) {
    throw UsageError("--answers {}: it must be -, tcp:PORT, tcp:HOST:PORT or a named pipe (see mkfifo)", answers);
  }
}

SendStatistics drive(const DriveOptions& options, const DriveObserver& observe) {
  options.engine.verify();
  const bool collects_answers = !options.engine.command.empty() || !options.engine.answers.empty();
  if (options.out.empty() && (collects_answers || !options.history.empty() || !options.segment_history.empty())) {
    throw UsageError("answers and histories need an output directory; set --out");
  }
  if (options.engine.command.empty() && options.engine.answers == "-" && std::ranges::count(options.inputs, "-") > 0) {
    throw UsageError("standard input cannot carry both the input and the answers; use --answers tcp:PORT");
  }
  const int64_t prepared_from_ns = get_steady_time_ns();
  const Multiplication multiplication = complete_multiplication(options);
  const auto source = open_rows(options.inputs, events::schema());
  if (!options.out.empty()) claim_directory(options.out);
  const Environment environment = prepare_files(options, multiplication);

  SendStatistics sent;
  DueTimes due_times;
  std::optional<AnswerRecorder> recorder;
  if (collects_answers)
    recorder.emplace(options.out, validator::Layout(options.engine.layout), options.store, due_times);
  nlohmann::json report = settings_to_json(options, multiplication);
  report.update({{"status", "complete"}, {"startup_seconds", get_seconds_since(prepared_from_ns)}});

  const int64_t start_ns = get_steady_time_ns();
  std::exception_ptr failure;
  try {
    const auto notify_observer = [&] { observe ? observe(sent.time) : void(); };
    EngineLink(options, environment, recorder ? &*recorder : nullptr, notify_observer)
        .run(*source, multiplication, due_times, sent);
  } catch (const std::exception& error) {
    failure = std::current_exception();
    report.update({{"status", "failed"}, {"failure", error.what()}});
  }
  report.update({{"seconds", get_seconds_since(start_ns)},
                 {"rows_in", sent.rows},
                 {"inputs", make_digests_json(source->digests())},
                 {"driver", statistics_to_json(sent)}});
  if (recorder) write_report(std::move(report), *recorder, options.out);
  if (failure) std::rethrow_exception(failure);
  return sent;
}

std::string format_pace_summary(const SendStatistics& sent) {
  const double lag_ms = static_cast<double>(sent.worst_lag_ns) / ns_per_ms;
  const double delivery_ms = static_cast<double>(sent.worst_delivery_ns) / ns_per_ms;
  if (sent.paced_seconds == 0) return "no row was paced";
  if (sent.lagging_seconds > 0) {
    return std::format(
        "THE DRIVER DID NOT KEEP PACE: it began {} seconds of the input over {} ms late, the worst by {:.1f} ms, and "
        "the engine's response times include that",
        sent.lagging_seconds, tolerated_lag_ms, lag_ms);
  }
  return std::format(
      "the driver kept pace: each second began within {:.1f} ms, and was fully delivered within {:.1f} ms", lag_ms,
      delivery_ms);
}

}  // namespace braid::lr
