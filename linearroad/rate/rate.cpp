#include "linearroad/rate/rate.h"

#include <format>

#include "linearroad/datagen/row_file.h"
#include "linearroad/rate/rating.h"
#include "linearroad/rate/resource_limits.h"
#include "linearroad/rate/trial.h"
#include "proto/wire/json_codec.h"
#include "runtime/os/directories.h"
#include "runtime/os/temporary_directory.h"
#include "runtime/report/run_report.h"
#include "runtime/text/text_format.h"

namespace braid::lr {
namespace {

namespace fs = std::filesystem;
using Result = Attempt::Result;

constexpr double burst_pace = 1e6;  // a pace at which all rows are due at once

class Rater {
 public:
  Rater(const RateOptions& options, ProgressLog& progress_log, Rating& rating)
      : options_(options),
        progress_log_(progress_log),
        rating_(rating),
        work_(options.out, "large-files"),
        budget_(Budget::from_options(options)) {}

  void run() {
    progress_log_.print_line("{} of memory and {} of disk available", format_byte_size(budget_.memory_bytes),
                             format_byte_size(budget_.disk_bytes));
    std::optional<uint32_t> roads = options_.max_roads;
    if (options_.min_roads < options_.max_roads) {
      probe();
      if (!rating_.attempts.empty()) return;
      roads = choose_roads();
    }
    Bracket bracket;
    for (int attempt = 0; roads && attempt < options_.attempts; ++attempt) {
      const Result result = run_attempt(*roads);
      if (result == Result::wrong) return;
      (result == Result::passed ? bracket.passed : bracket.failed) = *roads;
      roads = bracket.next(options_.min_roads, options_.scenario.roads);
    }
  }

 private:
  void probe() {
    const TrialInput peak = make_trial_input(options_, options_.make_single_xway_scenario(),
                                             std::max(options_.scenario.minutes - 2, 0), work_.path() / "peak.packed");
    search_.emplace(compute_resource_limits(options_, budget_), options_.probe_seconds, options_.is_braid());
    search_->explore([&](Probe& probe) { return run_probe(peak, probe); });
  }

  uint32_t choose_roads() {
    rating_.limits = search_->get_limits();
    for (const Limit& limit : rating_.limits) {
      if (limit.xways <= 2 * rating_.limits.front().xways || limit.name == "time" || limit.name == "memory") {
        progress_log_.print_line("  {} allows L = {:.0f}: {}", limit.name, limit.xways, limit.reason);
      }
    }
    const Limit& lowest_limit = rating_.limits.front();
    if (lowest_limit.name == "max") return options_.max_roads;
    return std::max(round_roads(lowest_limit.xways, options_.scenario.roads), options_.min_roads);
  }

  bool run_probe(TrialInput input, Probe& probe) {
    if (!probe.with_histories) input.history = input.segment_history = "";
    const TemporaryDirectory data(work_.path(), "data");
    const TrialPlan plan{.input = std::move(input),
                         .copies = probe.xways,
                         .timing = {burst_pace, options_.scenario.minutes - 1},
                         .store = options_.store.value_or(Store::paced),
                         .directory = options_.out / std::format("probe-{}", probe.xways),
                         .data = data.path()};
    Trial trial(options_, plan, budget_, progress_log_);
    const int64_t start_ns = get_steady_time_ns();
    nlohmann::json report;
    try {
      report = trial.run();
    } catch (const OverBudget& over) {
      if (rating_.probes.empty()) throw;
      progress_log_.print_line("probe at L = {}: {}", probe.xways, over.what());
      return false;
    }
    probe.seconds = get_seconds_since(start_ns);
    for (const nlohmann::json& output : report.at("outputs")) {
      probe.peak_seconds = std::max(probe.peak_seconds, output.at("response_ms").at("max").get<double>() / 1000);
    }
    probe.fast_forward_seconds = report.at("seconds").get<double>() - probe.peak_seconds;
    probe.load_seconds = report.at("startup_seconds");
    probe.memory_bytes = static_cast<double>(trial.get_peak_memory_bytes());
    probe.history_bytes = static_cast<double>(trial.get_history_bytes());
    rating_.probes.push_back(probe);
    progress_log_.print_line(
        "probe at L = {}{}: the busiest minute in {:.2f} s, ready in {:.1f} s, {} of memory, {} of disk", probe.xways,
        probe.with_histories ? "" : " without histories", probe.peak_seconds, probe.load_seconds,
        format_byte_size(probe.memory_bytes), format_byte_size(probe.history_bytes));

    // Validate the first probe, to detect wrong answers early.
    if (rating_.probes.size() > 1) return true;
    report.erase("driver");  // the driver's lag is meaningless in a probe
    Attempt attempt{
        .xways = plan.get_xway_count(), .directory = plan.directory, .report = report, .verdict = trial.validate()};
    attempt.judge(options_);
    if (attempt.result == Result::wrong) rating_.attempts.push_back(attempt);
    return rating_.attempts.empty();
  }

  Store choose_store(double xways) const {
    const auto disk = static_cast<double>(budget_.disk_bytes);
    const double history = search_ ? 1.2 * search_->estimate_history_bytes(xways) : disk / 2;
    return options_.store.value_or(
        history + xways * estimate_run_bytes_per_xway(options_, Store::paced) < disk ? Store::paced : Store::none);
  }

  bool has_space_for_checkpoints(double xways) const {
    const double history = search_ ? search_->estimate_history_bytes(xways) : 0;
    return history + xways * estimate_run_bytes_per_xway(options_, Store::none) <
           static_cast<double>(budget_.disk_bytes);
  }

  Result run_attempt(uint32_t roads) {
    Scenario distinct = options_.scenario;
    distinct.roads = std::min(roads, distinct.roads);
    if (!input_ || input_->scenario.roads != distinct.roads) {
      input_ = make_trial_input(options_, distinct, 0, work_.path() / "input.packed");
    }
    const double xways = roads / 2.0;
    const TrialPlan plan{.input = *input_,
                         .copies = roads / distinct.roads,
                         .timing = {options_.pace, options_.get_pace_from()},
                         .store = choose_store(xways),
                         .checkpoints = has_space_for_checkpoints(xways),
                         .keep_answers = options_.keep_answers,
                         .directory = options_.out / std::format("L-{}", xways),
                         .data = work_.path() / "data"};
    // Stored histories can be reused only for as many copies or fewer, and the disk may not hold two sets.
    if (plan.copies > stored_copies_) fs::remove_all(plan.data);
    stored_copies_ = std::max(stored_copies_, plan.copies);
    progress_log_.print_line(
        "running L = {}: {}{:.1f} minutes paced; {}", xways,
        search_ ? std::format("about {:.1f} minutes to prepare, ", search_->estimate_prepare_seconds(xways) / 60) : "",
        (options_.scenario.minutes - options_.get_pace_from()) / options_.pace,
        plan.store == Store::none ? "answers checked by digest" : "paced answers stored");

    Attempt& attempt = rating_.attempts.emplace_back(
        Attempt{.xways = xways, .copies = plan.copies, .directory = plan.directory, .cause = "the run did not finish"});
    Trial trial(options_, plan, budget_, progress_log_);
    try {
      attempt.report = trial.run();
      attempt.peak_memory_bytes = trial.get_peak_memory_bytes();
      attempt.history_bytes = trial.get_history_bytes();
      progress_log_.print_line("validating L = {}", xways);
      attempt.verdict = trial.validate();
      attempt.cause.clear();
      attempt.judge(options_);
    } catch (const OverBudget& over) {
      attempt.result = over.resource == "memory" ? Result::memory : Result::disk;
      attempt.cause = over.what();
      stored_copies_ = 0;  // so that the next run starts with an empty disk
    }
    progress_log_.print_line("L = {}: {}", xways, attempt.result == Result::passed ? "passed" : attempt.cause);
    return attempt.result;
  }

  const RateOptions& options_;
  ProgressLog& progress_log_;
  Rating& rating_;
  TemporaryDirectory work_;
  Budget budget_;
  std::optional<Search> search_;
  std::optional<TrialInput> input_;
  uint32_t stored_copies_ = 0;
};

void verify(const RateOptions& options) {
  options.scenario.verify();
  options.engine.verify();
  verify_assignments(options.assignments);
  if (!options.is_braid() && !options.assignments.empty()) {
    throw UsageError("{}: NAME=VALUE is for Braid's topology, not for --engine", options.assignments.front());
  }
  if (options.get_pace_from() >= options.scenario.minutes) {
    throw UsageError("--pace-from {} leaves nothing of {} minutes to pace", options.get_pace_from(),
                     options.scenario.minutes);
  }
  if (!options.is_braid() && !options.topology.empty()) throw UsageError("--topology is for Braid, not for --engine");
  if (const double maximum = compute_resource_limits(options, {}).max_xways_by_ids; options.min_roads / 2.0 > maximum) {
    throw UsageError("L = {} would run out of ids; the maximum is {:.0f}", options.min_roads / 2.0, maximum);
  }
  if (options.min_roads > options.max_roads)
    throw UsageError("--min {} is above --max {}", options.min_roads / 2.0, options.max_roads / 2.0);
  for (const uint32_t roads : {options.min_roads, options.max_roads}) {
    if (roads > options.scenario.roads && roads % options.scenario.roads != 0 && roads != RateOptions::unbounded) {
      throw UsageError("L = {} is not a multiple of --distinct {}", roads / 2.0, options.scenario.get_xway_count());
    }
  }
}

void write_rating(const Rating& rating, const RateOptions& options) {
  const std::string text = format_rating(rating, options);
  replace_file(options.out / "rating.txt", text);
  replace_file(options.out / "rating.json", format_json(rating_to_json(rating, options)));
  if (const Attempt* decisive = rating.find_decisive_attempt();
      decisive != nullptr && fs::exists(decisive->directory / "minutes.csv")) {
    fs::copy(decisive->directory / "minutes.csv", options.out);
  }
  OutputFile("-").write(text);
}

}  // namespace

bool rate(RateOptions options) {
  verify(options);
  if (options.out.empty()) options.out = create_dated_directory("rating");
  claim_directory(options.out);
  ProgressLog progress_log(options.out / "rate.log");
  Rating rating;
  try {
    Rater(options, progress_log, rating).run();
  } catch (const UsageError&) {
    throw;
  } catch (const std::exception& error) {
    rating.failure = error.what();
  }
  rating.seconds = progress_log.get_elapsed_seconds();
  progress_log.print_line("the large files are removed; the reports are in {}", options.out.string());
  write_rating(rating, options);
  return rating.find_highest_pass() != nullptr;
}

}  // namespace braid::lr
