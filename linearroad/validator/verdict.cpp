#include "linearroad/validator/verdict.h"

#include <algorithm>
#include <format>
#include <nlohmann/json.hpp>
#include <span>

#include "proto/detail/format_text.h"
#include "runtime/report/run_report.h"
#include "runtime/text/text_format.h"

namespace braid::lr::validator {
namespace {

std::vector<Query> get_judged_queries(const Verdict& verdict) {
  std::vector<Query> judged;
  std::ranges::copy_if(all_queries, std::back_inserter(judged),
                       [&](Query q) { return verdict.rules.format.judged[q]; });
  return judged;
}

std::vector<int> get_judged_types(const Verdict& verdict) {
  const std::vector<Query> judged = get_judged_queries(verdict);
  return {judged.begin(), judged.end()};
}

bool is_timed(const Verdict& verdict) { return verdict.rules.format.emit != EmitFormat::none; }
bool is_run_complete(const Verdict& verdict) { return verdict.run_status.empty() || verdict.run_status == "complete"; }

std::string format_counts(const Verdict& verdict) {
  std::vector<TableRow> rows{{"type", "expected", "given", "wrong", "missing", "extra", "repeated", "late", "max ms"}};
  for (const Query query : get_judged_queries(verdict)) {
    const QueryVerdict& query_verdict = verdict.queries[query];
    TableRow row{std::format("{} {}", +query, output_names[query]), format_thousands(query_verdict.expected),
                 format_thousands(query_verdict.actual)};
    for (const auto& [kind, member] : fault_kinds) row.push_back(format_thousands((query_verdict.*member).count));
    if (!is_timed(verdict)) row.back() = "-";
    row.push_back(query_verdict.minutes.empty() ? "-" : format_thousands(query_verdict.slowest_ms));
    rows.push_back(row);
  }
  return table(rows, "<>>>>>>>>");
}

std::string describe(const std::string& name, const ColumnFaults& column) {
  std::string text = std::format("  {} differs in {}", name, format_thousands(column.rows));
  if (column.nulls > 0) text += std::format(", null in {}", format_thousands(column.nulls));
  if (column.nulls == column.rows) return text + '\n';
  if (column.min_difference == column.max_difference)
    return text + std::format(", always by {:+g}\n", column.min_difference);
  return text + std::format(", by {:+g} to {:+g} ({:.3g} on average)\n", column.min_difference, column.max_difference,
                            column.mean_absolute_difference);
}

std::string format_details(Query query, const QueryVerdict& query_verdict) {
  std::string text;
  for (const auto& [kind, member] : fault_kinds) {
    const Faults& faults = query_verdict.*member;
    if (faults.count == 0) continue;
    text += std::format("\n{}: {} {}\n", output_names[query], format_thousands(faults.count), kind);
    if (member == &QueryVerdict::wrong) {
      for (const auto& [name, column] : query_verdict.columns) text += describe(name, column);
    }
    for (const auto& [slots, example] : faults.examples) text += std::format("  {}\n", example);
  }
  if (const std::span minutes = query_verdict.unlisted_minutes; !minutes.empty()) {
    const std::span shown = minutes.first(std::min<size_t>(minutes.size(), 10));
    text +=
        std::format("\n{}: the digest differs, and the rows are not listed, in minute {}{}\n", output_names[query],
                    join_text(shown, ", "),
                    shown.size() < minutes.size() ? std::format(" and {} more", minutes.size() - shown.size()) : "");
  }
  return text;
}

std::string format_conclusion(const Verdict& verdict) {
  const ValidationRules& rules = verdict.rules;
  const std::string correctness = !is_run_complete(verdict)
                                      ? std::format("the run is {}, not complete", verdict.run_status)
                                  : verdict.is_correct() ? "correct"
                                                         : "not correct";
  std::string timeliness = !is_timed(verdict) ? "timeliness not judged" : verdict.is_on_time() ? "on time" : "late";
  if (is_timed(verdict) && rules.pace_from > 0) timeliness += std::format(" from minute {}", rules.pace_from);
  const uint32_t copies = rules.multiplication.copies;
  return std::format("{}: {}; {} (queries {}; {} rules; {} input rows{})\n", verdict.has_passed() ? "PASS" : "FAIL",
                     correctness, timeliness, join_text(get_judged_types(verdict), ","),
                     rules.loose ? "loose" : "strict", format_thousands(verdict.input_rows),
                     copies > 1 ? std::format(", multiplied by {}", copies) : "");
}

nlohmann::json query_to_json(const QueryVerdict& query_verdict) {
  nlohmann::json json{{"correct", query_verdict.is_correct()},  {"expected", query_verdict.expected},
                      {"given", query_verdict.actual},          {"unstored", query_verdict.unstored},
                      {"unmatched", query_verdict.unmatched},   {"unlisted_minutes", query_verdict.unlisted_minutes},
                      {"slowest_ms", query_verdict.slowest_ms}, {"differences", nlohmann::json::object()},
                      {"examples", nlohmann::json::object()}};
  for (const auto& [kind, member] : fault_kinds) {
    json[kind] = (query_verdict.*member).count;
    for (const auto& [slots, example] : (query_verdict.*member).examples) json["examples"][kind].push_back(example);
  }
  for (const auto& [name, column] : query_verdict.columns) {
    json["differences"][name] = {{"rows", column.rows},
                                 {"nulls", column.nulls},
                                 {"least", column.min_difference},
                                 {"greatest", column.max_difference},
                                 {"mean_size", column.mean_absolute_difference}};
  }
  return json;
}

}  // namespace

bool Verdict::is_correct() const {
  return is_run_complete(*this) && std::ranges::all_of(queries, &QueryVerdict::is_correct);
}

bool Verdict::is_on_time() const {
  return std::ranges::all_of(queries, [](const QueryVerdict& query_verdict) { return query_verdict.late.count == 0; });
}

std::string format_verdict(const Verdict& verdict) {
  std::string text = format_counts(verdict);
  for (const Query query : all_queries) text += format_details(query, verdict.queries[query]);
  text += '\n';
  for (const std::string& note : verdict.notes) text += note + '\n';
  return text + format_conclusion(verdict);
}

nlohmann::json verdict_to_json(const Verdict& verdict) {
  const ValidationRules& rules = verdict.rules;
  nlohmann::json json{{"format", 1},
                      {"passed", verdict.has_passed()},
                      {"correct", verdict.is_correct()},
                      {"on_time", is_timed(verdict) ? nlohmann::json(verdict.is_on_time()) : nullptr},
                      {"queries", get_judged_types(verdict)},
                      {"rules", rules.loose ? "loose" : "strict"},
                      {"multiply", rules.multiplication.copies},
                      {"pace_from", rules.pace_from},
                      {"fast_forward_queries", rules.fast_forward_queries},
                      {"input_rows", verdict.input_rows},
                      {"inputs", make_digests_json(verdict.inputs)},
                      {"notes", verdict.notes},
                      {"seconds", verdict.seconds}};
  if (!verdict.run_status.empty()) json["run_status"] = verdict.run_status;
  for (const Query query : get_judged_queries(verdict)) {
    nlohmann::json& output = json["outputs"][std::string(output_names[query])] = query_to_json(verdict.queries[query]);
    output["columns"] = rules.format.layout.describe(query);
  }
  return json;
}

std::string format_verdict_minutes_csv(const Verdict& verdict) {
  std::map<std::string, ResponseByMinute> outputs;
  for (const Query query : all_queries) outputs.emplace(output_names[query], verdict.queries[query].minutes);
  return format_minutes_csv(outputs);
}

}  // namespace braid::lr::validator
