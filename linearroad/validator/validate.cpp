#include "linearroad/validator/validate.h"

#include <algorithm>
#include <chrono>
#include <format>
#include <future>
#include <nlohmann/json.hpp>
#include <print>

#include "linearroad/schemas/schemas.h"
#include "linearroad/validator/answer_set.h"
#include "linearroad/validator/fault_listing.h"
#include "linearroad/validator/row_files.h"
#include "proto/wire/json_codec.h"
#include "runtime/os/output_file.h"
#include "runtime/os/provenance.h"
#include "runtime/report/run_report.h"

namespace braid::lr::validator {
namespace {

void complete_strides(const Workload& workload, Multiplication& multiplication) {
  if (multiplication.copies == 1) return;
  if (multiplication.strides.size() < 3) {
    Strides found{{"VID", 1}, {"XWay", 1}, {"QID", 1}};
    for (const Rows& rows : {workload.input, workload.history, workload.segment_history}) {
      if (rows) rows([&](const Multiarray& batch) { widen_strides(batch, found); });
    }
    multiplication.strides.merge(found);
  }
  verify_multiplication(events::schema(), multiplication);
}

// Answers that a run did not store are known by the digests and response times in its report.
void add_unstored(const RunRecord::Output& output, Query query, const ExpectedTally& expected, ActualTally& actual,
                  Verdict& verdict) {
  QueryVerdict& query_verdict = verdict.queries[query];
  for (const auto& [minute, digest] : output.unstored) {
    if (!verdict.rules.format.judged[query]) {
      actual.unjudged[query] += digest.rows;
      continue;
    }
    query_verdict.unstored += digest.rows;
    actual.digests[query][minute] += digest;
    if (actual.digests[query][minute] != get_minute_digest(expected.digests[query], minute)) {
      query_verdict.unlisted_minutes.push_back(minute);
    }
    const auto times = output.responses.find(minute);
    if (times == output.responses.end() || !verdict.rules.is_timed(minute)) continue;
    actual.responses[query][minute] = times->second;
    actual.late[query].count += times->second.late;
  }
}

void fill_verdict_totals(const ExpectedTally& expected, const ActualTally& actual, Verdict& verdict) {
  for (const Query query : all_queries) {
    QueryVerdict& query_verdict = verdict.queries[query];
    for (const auto& [minute, digest] : expected.digests[query]) query_verdict.expected += digest.rows;
    for (const auto& [minute, digest] : actual.digests[query]) query_verdict.actual += digest.rows;
    query_verdict.late = actual.late[query];
    query_verdict.minutes = actual.responses[query];
    for (const auto& [minute, times] : query_verdict.minutes)
      query_verdict.slowest_ms = std::max(query_verdict.slowest_ms, times.max_ms);
  }
  verdict.queries[expenditure_query].unmatched = expected.unmatched * verdict.rules.multiplication.copies;
}

// Answers must not go unvalidated only because an option was omitted.
void reject_unjudged(const Options& options, const ActualTally& actual) {
  for (const Query query : all_queries) {
    if (actual.unjudged[query] == 0 || !options.queries.empty()) continue;
    throw UsageError("there are {} answers of type {}; give {} to judge them, or leave them out with --queries",
                     actual.unjudged[query], +query, get_history_option(query));
  }
}

void add_notes(const ActualTally& actual, const std::optional<RunRecord>& run, Verdict& verdict) {
  const auto add_note = [&](bool applies, std::string text) {
    if (applies) verdict.notes.push_back(std::move(text));
  };
  const Layout& layout = verdict.rules.format.layout;
  uint64_t unstored = 0;
  for (const Query query : all_queries) {
    const QueryVerdict& query_verdict = verdict.queries[query];
    const std::string_view name = output_names[query];
    unstored += query_verdict.unstored;
    add_note(actual.unjudged[query] > 0, std::format("Not judged: {} {}.", actual.unjudged[query], name));
    add_note(query_verdict.unmatched > 0,
             std::format("Daily expenditure requests with no history row: {}.", query_verdict.unmatched));
    add_note(verdict.rules.format.judged[query] && layout.get_columns(query) != Layout().get_columns(query),
             std::format("The {} are read as {}.", name, layout.describe(query)));
    add_note(query_verdict.expected > 0 && query_verdict.actual == 0,
             std::format("There are no {} at all; --queries names the types to judge.", name));
    add_note(query_verdict.expected > 0 && query_verdict.extra.count * 2 > query_verdict.actual,
             std::format("Most of the {} match no row of the input; check --input, --multiply and --layout.", name));
  }
  add_note(run && run->resumed, "The run was resumed, which restarts its clock, so it is not a rating.");
  add_note(
      unstored > 0,
      std::format("Checked by their digests in the run's report, since they were not stored: {} answers.", unstored));
  add_note(actual.other_lines > 0,
           std::format("Lines that hold no answer, such as headers and log messages: {}.", actual.other_lines));
  if (!run || verdict.is_correct()) return;
  const auto was_read = [&](const std::string& xxh3) {
    return std::ranges::count(verdict.inputs, xxh3, &FileDigest::xxh3) > 0;
  };
  add_note(!std::ranges::all_of(run->input_checksums, was_read),
           "The run read another input than --input: the checksums differ.");
  add_note(run->multiplication.copies != verdict.rules.multiplication.copies,
           std::format("The run had multiply={}.", run->multiplication.copies));
}

Verdict validate_answer_set(const Options& options, const AnswerSet& answers) {
  const auto start = std::chrono::steady_clock::now();
  const std::optional<RunRecord>& run = answers.get_run();
  Verdict verdict{.rules = make_validation_rules(options, run), .run_status = run ? run->status : ""};
  const ValidationRules& rules = verdict.rules;

  RowFiles input(options.inputs, events::schema());
  RowFiles history({options.history}, toll_history::schema());
  RowFiles segment_history({options.segment_history}, segment_history::schema());
  Workload workload{input.get_rows(), history.get_rows(), segment_history.get_rows()};
  complete_strides(workload, verdict.rules.multiplication);
  if (!rules.format.judged[expenditure_query]) workload.history = {};
  if (!rules.format.judged[travel_query]) workload.segment_history = {};

  std::future<ActualTally> reading =
      std::async(std::launch::async, [&] { return tally_actual(answers.get_files(), rules); });
  const ExpectedTally expected = tally_expected(workload, rules);
  ActualTally actual = reading.get();
  if (run) {
    for (const RunRecord::Output& output : run->outputs) {
      if (output.query) add_unstored(output, *output.query, expected, actual, verdict);
    }
  }
  reject_unjudged(options, actual);
  fill_verdict_totals(expected, actual, verdict);
  list_faults(workload, answers.get_files(), expected, actual, options.listing_bytes, verdict);

  verdict.input_rows = input.get_row_count();
  for (const RowFiles* files : {&input, &history, &segment_history}) {
    std::ranges::copy(files->get_digests(), std::back_inserter(verdict.inputs));
  }
  add_notes(actual, run, verdict);
  verdict.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return verdict;
}

void check_overwrite(const std::string& path, const Options& options, const AnswerSet& answers) {
  std::vector<std::string> protected_paths = options.get_workload_paths();
  for (const AnswerFile& file : answers.get_files()) protected_paths.push_back(file.path);
  if (const std::optional<RunRecord>& run = answers.get_run()) {
    protected_paths.insert(protected_paths.end(), {run->directory / "report.json", run->directory / "minutes.csv"});
  }
  if (std::ranges::any_of(protected_paths, [&](const std::string& other) { return is_same_file(path, other); })) {
    throw UsageError("{} is part of what is being validated; write the verdict to another file", path);
  }
}

void write_if_requested(const std::string& path, std::string_view text) {
  if (path.empty()) return;
  OutputFile file(path);
  file.write(text);
  file.close();
}

}  // namespace

Verdict validate(const Options& options) {
  return validate_answer_set(options, AnswerSet(options.answers, options.get_workload_paths()));
}

bool validate_and_report(const Options& options, const std::vector<std::string>& command) {
  const AnswerSet answers(options.answers, options.get_workload_paths());
  for (const std::string& path : {options.json_file, options.csv_file}) check_overwrite(path, options, answers);
  const Verdict verdict = validate_answer_set(options, answers);
  std::print(options.json_file == "-" || options.csv_file == "-" ? stderr : stdout, "{}", format_verdict(verdict));

  nlohmann::json json = provenance(command);
  json.update(verdict_to_json(verdict));
  write_if_requested(options.json_file, format_json(json));
  write_if_requested(options.csv_file, format_verdict_minutes_csv(verdict));
  return verdict.has_passed();
}

}  // namespace braid::lr::validator
