#include "linearroad/sweep/results.h"

#include <cmath>
#include <format>
#include <nlohmann/json.hpp>

#include "proto/detail/format_text.h"
#include "proto/wire/json_codec.h"
#include "runtime/formats/csv/cells.h"
#include "runtime/os/provenance.h"
#include "runtime/report/page.h"
#include "runtime/report/run_report.h"
#include "runtime/text/text_format.h"

namespace braid {
extern const char sweep_page[];
}

namespace braid::lr {
namespace {

using nlohmann::json;
using Runs = std::vector<Measurement>;

constexpr int sweep_format = 1;

double sum_cpu_seconds(const Measurement& run) {
  double total = 0;
  for (const Measurement::Stage& stage : run.stages) total += stage.cpu_seconds;
  return total;
}

// The columns of sweep.csv that are numbers, in order.
std::vector<std::pair<std::string, double>> get_metrics(const Measurement& run) {
  const auto to_ms = [](double seconds) { return std::round(seconds * 1000) / 1000; };
  return {{"rows", run.rows},
          {"seconds", to_ms(run.seconds)},
          {"rows_a_second", std::round(run.get_rows_per_second())},
          {"startup_seconds", to_ms(run.startup_seconds)},
          {"cpu_seconds", to_ms(sum_cpu_seconds(run))},
          {"late", run.late},
          {"p99_ms", run.p99_ms},
          {"worst_ms", run.worst_ms}};
}

struct Summary {
  double min;
  double median;
  double max;
};

void to_json(json& to, const Summary& summary) {
  to = {{"least", summary.min}, {"median", summary.median}, {"most", summary.max}};
}

// The minimum, median and maximum of each metric, over the valid runs.
std::map<std::string, Summary> summarize_metrics(const Runs& runs) {
  std::map<std::string, std::vector<double>> samples;
  for (const Measurement& run : runs) {
    if (!run.is_valid()) continue;
    for (const auto& [name, value] : get_metrics(run)) samples[name].push_back(value);
  }
  std::map<std::string, Summary> summaries;
  for (auto& [name, values] : samples) {
    std::ranges::sort(values);
    summaries[name] = {values.front(), (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2,
                       values.back()};
  }
  return summaries;
}

// Such as "2 passed, 1 late".
std::string format_result_counts(const Runs& runs) {
  std::map<Measurement::Result, int> counts;
  for (const Measurement& run : runs) ++counts[run.result];
  std::vector<std::string> parts;
  for (const auto& [result, count] : counts) parts.push_back(std::format("{} {}", count, get_name(result)));
  return parts.empty() ? "none" : join_text(parts, ", ");
}

TableRow get_axis_names(const Grid& grid) {
  TableRow names;
  for (const Axis& axis : grid.axes) names.push_back(axis.name);
  return names;
}

std::string format_csv_line(const TableRow& cells) {
  std::string line;
  for (const std::string& cell : cells) {
    std::string quoted(2 * cell.size() + 2, ' ');
    if (!cell.empty()) line.append(quoted.data(), csv::write_text(cell, quoted.data()));
    line += ',';
  }
  line.back() = '\n';
  return line;
}

std::string format_results_csv(const Results& results) {
  TableRow header = get_axis_names(results.grid);
  header.insert(header.end(), {"repeat", "result", "validated"});
  for (const auto& [name, value] : get_metrics({})) header.push_back(name);
  header.insert(header.end(), {"folder", "cause"});

  std::string text = format_csv_line(header);
  for (size_t point = 0; point < results.runs.size(); ++point) {
    int repeat = 0;
    for (const Measurement& run : results.runs[point]) {
      TableRow row = results.grid.points[point].values;
      row.insert(row.end(),
                 {std::to_string(++repeat), std::string(get_name(run.result)), std::format("{}", run.validated)});
      for (const auto& [name, value] : get_metrics(run)) row.push_back(run.reported ? format_double(value) : "");
      row.insert(row.end(), {run.directory, run.cause});
      text += format_csv_line(row);
    }
  }
  return text;
}

json run_to_json(const Measurement& run) {
  json entry{{"folder", run.directory},  {"result", get_name(run.result)}, {"validated", run.validated},
             {"cause", run.cause},       {"deadline_ms", run.deadline_ms}, {"figures", nullptr},
             {"minutes", json::array()}, {"stages", json::array()}};
  if (!run.reported) return entry;
  for (const auto& [name, value] : get_metrics(run)) entry["figures"][name] = value;
  for (const auto& [minute, ms] : run.worst_ms_by_minute) {
    entry["minutes"].push_back({{"minute", minute}, {"worst_ms", ms}});
  }
  for (const Measurement::Stage& stage : run.stages) {
    entry["stages"].push_back({{"name", stage.name}, {"nodes", stage.nodes}, {"cpu_seconds", stage.cpu_seconds}});
  }
  return entry;
}

json results_to_json(const Results& results, const SweepOptions& options) {
  json sweep = provenance(options.command);
  sweep.update({{"format", sweep_format}, {"status", results.status}, {"repeats", options.repeats}});
  for (const Axis& axis : results.grid.axes) sweep["axes"].push_back({{"name", axis.name}, {"values", axis.values}});
  for (size_t point = 0; point < results.runs.size(); ++point) {
    const Runs& runs = results.runs[point];
    json entry{{"values", results.grid.points[point].values},
               {"label", results.grid.points[point].label},
               {"figures", summarize_metrics(runs)},
               {"runs", json::array()}};
    for (const Measurement& run : runs) entry["runs"].push_back(run_to_json(run));
    sweep["points"].push_back(entry);
  }
  return sweep;
}

}  // namespace

std::string format_results_table(const Results& results) {
  std::vector<TableRow> rows{get_axis_names(results.grid)};
  rows[0].insert(rows[0].end(), {"runs", "median s", "least s", "most s", "rows/s", "worst ms"});
  for (size_t point = 0; point < results.runs.size(); ++point) {
    TableRow& row = rows.emplace_back(results.grid.points[point].values);
    row.push_back(format_result_counts(results.runs[point]));
    if (const std::map<std::string, Summary> summaries = summarize_metrics(results.runs[point]); !summaries.empty()) {
      const Summary& seconds = summaries.at("seconds");
      for (const double time : {seconds.median, seconds.min, seconds.max}) row.push_back(std::format("{:.2f}", time));
      row.push_back(format_abbreviated(summaries.at("rows_a_second").median));
      row.push_back(format_thousands(std::llround(summaries.at("worst_ms").median)));
    }
    row.resize(rows[0].size(), "-");
  }
  return table(rows, std::string(results.grid.axes.size() + 1, '<') + ">>>>>");
}

void write_results(const Results& results, const SweepOptions& options) {
  const std::string text = format_json(results_to_json(results, options));
  replace_file(options.out / "sweep.csv", format_results_csv(results));
  replace_file(options.out / "sweep.html", render_page(sweep_page, text));
  replace_file(options.out / "sweep.json", text);
}

}  // namespace braid::lr
