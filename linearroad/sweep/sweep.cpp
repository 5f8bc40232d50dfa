#include "linearroad/sweep/sweep.h"

#include <algorithm>
#include <format>

#include "linearroad/datagen/interruption.h"
#include "linearroad/datagen/row_file.h"
#include "linearroad/rate/monitored_commands.h"
#include "linearroad/sweep/results.h"
#include "runtime/os/directories.h"
#include "runtime/os/temporary_directory.h"
#include "runtime/text/text_format.h"

namespace braid::lr {
namespace {

// An invalid point is recorded as a failed run, but if all points of a topology are invalid, this throws.
void verify_plans(const Grid& grid) {
  std::map<std::string, std::exception_ptr> errors;
  for (const Point& point : grid.points) {
    const auto [plan_error, first] = errors.try_emplace(point.get_topology());
    if (!first && !plan_error->second) continue;
    const TemporaryDirectory scratch(std::filesystem::temp_directory_path(), "braid-plan");
    ProgressLog progress_log(scratch.path() / "sweep.log");
    ResourceMonitor monitor({.memory_bytes = UINT64_MAX, .disk_bytes = UINT64_MAX}, scratch.path(), progress_log);
    try {
      run_monitored_plan(point.arguments, scratch.path(), monitor);
      plan_error->second = nullptr;
    } catch (const Error&) {
      throw_if_interrupted();
      plan_error->second = std::current_exception();
    }
  }
  for (const auto& [topology, plan_error] : errors) {
    if (plan_error) std::rethrow_exception(plan_error);
  }
}

std::string format_outcome(const Measurement& run) {
  if (!run.cause.empty()) return std::format("{}: {}", get_name(run.result), run.cause);
  return std::format("{}: {:.2f} s, {} rows/s, worst response {} ms", get_name(run.result), run.seconds,
                     format_abbreviated(run.get_rows_per_second()), format_thousands(run.worst_ms));
}

// Runs the points round-robin, so that drift in the machine's speed favours none. Returns false if interrupted.
bool run_rounds(const SweepOptions& options, ProgressLog& progress_log, Results& results) {
  const std::vector<Point>& points = results.grid.points;
  const size_t total = points.size() * options.repeats;
  for (size_t done = 0; done < total; ++done) {
    const size_t point = done % points.size();
    const std::string directory = std::format("run-{:0{}}", done + 1, std::to_string(total).size());
    progress_log.print_line("{} of {}: {}", directory, total, points[point].label);
    const Measurement run = measure_point(points[point], directory, options, progress_log);
    // An interrupted run is not a measurement of its point.
    if (is_interrupted() && run.result == Measurement::Result::failed) return false;
    progress_log.print_line("  {}", format_outcome(run));
    results.runs[point].push_back(run);
    write_results(results, options);
  }
  return true;
}

}  // namespace

bool sweep(SweepOptions options) {
  Results results{.grid = Grid(options.arguments, options.varied)};
  results.runs.resize(results.grid.points.size());
  verify_plans(results.grid);
  if (options.out.empty()) options.out = create_dated_directory("sweep");
  claim_directory(options.out);

  ProgressLog progress_log(options.out / "sweep.log");
  const bool complete = run_rounds(options, progress_log, results);
  results.status = complete ? "complete" : "interrupted";
  write_results(results, options);
  progress_log.print_line("{}; the charts are in {}", results.status, (options.out / "sweep.html").string());
  OutputFile("-").write(format_results_table(results));
  const auto all_valid = [](const auto& runs) { return std::ranges::all_of(runs, &Measurement::is_valid); };
  return complete && std::ranges::all_of(results.runs, all_valid);
}

}  // namespace braid::lr
