#include "linearroad/validator/options.h"

#include <cctype>

#include "linearroad/validator/run_record.h"
#include "proto/error.h"
#include "runtime/replay/strides.h"

namespace braid::lr::validator {
namespace {

ByQuery<bool> get_judged_queries(const Options& options) {
  const ByQuery<bool> possible{true, true, true, !options.history.empty(), !options.segment_history.empty()};
  if (options.queries.empty()) return possible;
  ByQuery<bool> judged{};
  for (const int query : options.queries) {
    if (query < toll_query || query > travel_query) throw UsageError("--queries has {}; the types are 0 to 4", query);
    if (!possible[query]) throw UsageError("judging type {} needs {}", query, get_history_option(all_queries[query]));
    judged[query] = true;
  }
  return judged;
}

AnswerFormat make_answer_format(const Options& options, const RunRecord& run) {
  AnswerFormat format{Layout(run.driven_layout.value_or(options.layout)), options.emit, get_judged_queries(options)};
  for (const std::string& list : options.columns) {
    const bool untyped = options.queries.size() == 1 && std::isdigit(static_cast<unsigned char>(list[0])) == 0;
    untyped ? format.layout.set_untyped_columns(all_queries[options.queries.front()], list)
            : format.layout.set_columns(list);
  }
  for (const Query query : all_queries) {
    if (format.judged[query] && format.emit != EmitFormat::none && !format.layout.has_column(query, emit_slot)) {
      throw UsageError("--columns {} has no Emit; add it, or use --emit none", format.layout.describe(query));
    }
  }
  return format;
}

}  // namespace

std::vector<std::string> Options::get_workload_paths() const {
  std::vector<std::string> paths = inputs;
  paths.insert(paths.end(), {history, segment_history});
  return paths;
}

Strides parse_strides(const std::vector<std::string>& arguments) {
  Strides strides;
  for (const std::string& argument : arguments) {
    std::optional<Strides> one = braid::parse_strides(argument);
    if (!one || !(one->contains("VID") || one->contains("XWay") || one->contains("QID"))) {
      throw UsageError("--strides has \"{}\"; write them as VID=200000,XWay=1,QID=150000", argument);
    }
    strides.merge(*one);
  }
  return strides;
}

ValidationRules make_validation_rules(const Options& options, const std::optional<RunRecord>& run) {
  const RunRecord configured = run.value_or(RunRecord{});
  ValidationRules rules{
      .format = make_answer_format(options, configured),
      .loose = options.loose.value_or(!run || run->driven_layout),
      .multiplication = {options.multiply.value_or(configured.multiplication.copies), options.strides},
      .pace_from = options.pace_from.value_or(configured.pace_from),
      .fast_forward_queries = options.fast_forward_queries.value_or(configured.fast_forward_queries)};
  Strides& strides = rules.multiplication.strides;
  if (configured.multiplication.copies > 1) strides.merge(Strides(configured.multiplication.strides));
  if (rules.multiplication.copies == 1) strides.clear();
  return rules;
}

}  // namespace braid::lr::validator
