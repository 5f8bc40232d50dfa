#include "linearroad/rate/rating.h"

#include <algorithm>
#include <format>

#include "linearroad/validator/answer.h"
#include "proto/detail/format_text.h"
#include "proto/wire/json_codec.h"
#include "proto/wire/json_fields.h"
#include "runtime/os/provenance.h"
#include "runtime/text/text_format.h"

namespace braid::lr {
namespace {

using nlohmann::json;
using validator::balance_query;
using validator::output_names;

constexpr int rating_format = 1;

const char* get_name(Attempt::Result result) {
  return std::array{"passed", "late", "wrong", "memory", "disk", "failed"}[static_cast<size_t>(result)];
}

const json& get_output(const json& report, int query) {
  return report.at("outputs").at(std::string(output_names[query]));
}

// The maximum over the enabled query types up to `last_query`.
int64_t get_max_response_ms(const json& report, const RateOptions& options, int last_query) {
  int64_t worst = 0;
  for (const int query : options.queries) {
    if (query <= last_query) worst = std::max<int64_t>(worst, get_output(report, query).at("response_ms").at("max"));
  }
  return worst;
}

// Returns the limit that prevented a higher rating.
Limit find_binding_limit(const Rating& rating) {
  // Each failure is at a lower L than the one before.
  const auto above = std::find_if(rating.attempts.rbegin(), rating.attempts.rend(), [](const Attempt& attempt) {
    return attempt.result != Attempt::Result::passed && attempt.result != Attempt::Result::failed;
  });
  if (above != rating.attempts.rend()) {
    return {above->result == Attempt::Result::late ? "time" : get_name(above->result), above->xways,
            std::format("at L = {}, {}", above->xways, above->cause)};
  }
  if (rating.limits.empty()) return {"stated", rating.attempts.back().xways, "no other L was tried"};
  Limit limit = rating.limits.front();
  if (limit.name != "max") limit.reason = std::format("by the probes, about L = {:.0f}: {}", limit.xways, limit.reason);
  return limit;
}

std::string describe_input(const Attempt& attempt, const RateOptions& options) {
  const std::string traffic = attempt.copies == 1 ? "distinct traffic on every expressway"
                                                  : std::format("distinct traffic for L = {}, multiplied by {}",
                                                                attempt.xways / attempt.copies, attempt.copies);
  return std::format("{}; seed {}; {} rows", traffic, options.scenario.seed,
                     format_thousands(attempt.report.at("rows_in")));
}

std::string describe_history(const Attempt& attempt, const RateOptions& options) {
  std::vector<const char*> histories;
  if (options.queries.contains(validator::expenditure_query)) histories.push_back("toll history");
  if (options.queries.contains(validator::travel_query)) histories.push_back("segment history");
  if (histories.empty()) return "none";
  return std::format("{} of every expressway's {}; {} on disk{}",
                     options.history == Extent::full ? "all" : "only the asked-for rows", join_text(histories, " and "),
                     format_byte_size(attempt.history_bytes),
                     options.is_braid() ? "" : ", with the engine's own files");
}

std::string describe_timing(const RateOptions& options) {
  std::string paced =
      std::format("{} of {} minutes {}", options.scenario.minutes - options.get_pace_from(), options.scenario.minutes,
                  options.pace == 1 ? "in real time" : std::format("at {} times real time", options.pace));
  if (options.get_pace_from() == 0) return paced;
  const bool drops = options.is_braid() && *options.queries.rbegin() > balance_query;
  return std::format("the last {}; the others fast-forwarded{}", paced, drops ? ", without history requests" : "");
}

std::string describe_answers(const Attempt& attempt) {
  uint64_t actual = 0;
  uint64_t unstored = 0;
  for (const json& output : attempt.verdict.at("outputs")) {
    actual += output.at("given").get<uint64_t>();
    unstored += output.at("unstored").get<uint64_t>();
  }
  return std::format("all correct by the {} rules: {} stored and read back, {} by digest",
                     attempt.verdict.at("rules").get<std::string>(), format_thousands(actual - unstored),
                     format_thousands(unstored));
}

std::string format_response_table(const Attempt& attempt, const RateOptions& options) {
  std::vector<TableRow> rows{{"paced answers", "rows", "late", "p50 ms", "p99 ms", "max ms"}};
  for (const int query : options.queries) {
    const json& output = get_output(attempt.report, query);
    uint64_t paced = 0;
    for (const json& minute : output.at("minutes")) paced += minute.at("rows").get<uint64_t>();
    const json& ms = output.at("response_ms");
    rows.push_back({std::string(output_names[query]), format_thousands(paced), format_thousands(output.at("late")),
                    format_json_compact(ms.at("p50")), format_json_compact(ms.at("p99")),
                    format_json_compact(ms.at("max"))});
  }
  return table(rows, "<>>>>>");
}

std::vector<TableRow> make_summary_rows(const Rating& rating, const RateOptions& options) {
  const Attempt* passed = rating.find_highest_pass();
  std::vector<TableRow> rows{{"engine", options.is_braid() ? get_version_text() : options.engine.command},
                             {"hardware", Hardware::here().describe()},
                             {"queries", join_text(options.queries, ",")},
                             {"timing", describe_timing(options)}};
  for (const Attempt& attempt : rating.attempts) {
    if (attempt.result != Attempt::Result::passed)
      rows.push_back({std::format("L = {}", attempt.xways), attempt.cause});
  }
  if (const Attempt* decisive = rating.find_decisive_attempt();
      decisive != nullptr && decisive->report.contains("driver")) {
    rows.push_back({"driver", decisive->report.at("driver").at("summary")});
  }
  if (passed == nullptr) return rows;

  if (!rating.failure.empty()) rows.push_back({"ended early", rating.failure});
  if (const json facts = passed->report.value("facts", json::object()); facts.contains("mysql_version")) {
    rows.push_back({"database", facts.at("mysql_version")});
  }
  const Limit limit = find_binding_limit(rating);
  rows.insert(rows.end(), {{"input", describe_input(*passed, options)},
                           {"history", describe_history(*passed, options)},
                           {"answers", describe_answers(*passed)},
                           {"slowest", std::format("{} ms for a toll, alert or balance, of {:g} s allowed",
                                                   get_max_response_ms(passed->report, options, balance_query),
                                                   options.deadline_seconds)},
                           {"memory", format_byte_size(passed->peak_memory_bytes) + " at most"},
                           {"limit", std::format("{}: {}", limit.name, limit.reason)}});
  return rows;
}

json attempt_to_json(const Attempt& attempt) {
  return {{"xways", attempt.xways},
          {"multiply", attempt.copies},
          {"folder", attempt.directory},
          {"result", get_name(attempt.result)},
          {"cause", attempt.cause},
          {"peak_memory_bytes", attempt.peak_memory_bytes},
          {"history_bytes", attempt.history_bytes},
          {"report", attempt.report},
          {"verdict", attempt.verdict}};
}

}  // namespace

BRAID_JSON(Probe, added_field("xways", value.xways), added_field("with_histories", value.with_histories),
           added_field("peak_seconds", value.peak_seconds),
           added_field("fast_forward_seconds", value.fast_forward_seconds),
           added_field("load_seconds", value.load_seconds), added_field("seconds", value.seconds),
           added_field("memory_bytes", value.memory_bytes), added_field("history_bytes", value.history_bytes))
BRAID_JSON(Limit, field("name", value.name), field("xways", value.xways), field("reason", value.reason))

void Attempt::judge(const RateOptions& options) {
  const double worst_seconds = static_cast<double>(get_max_response_ms(report, options, balance_query)) / 1000;
  if (!verdict.at("correct")) {
    result = Result::wrong;
    cause = "the answers were wrong";
  } else if (verdict.at("on_time") != true) {
    result = Result::late;
    cause = std::format("answers were late; the slowest took {:.3f} s",
                        static_cast<double>(get_max_response_ms(report, options, validator::travel_query)) / 1000);
  } else if (worst_seconds > options.deadline_seconds) {
    result = Result::late;
    cause = std::format("answers were late for --deadline {:g}; the slowest took {:.3f} s", options.deadline_seconds,
                        worst_seconds);
  } else {
    result = Result::passed;
  }
}

const Attempt* Rating::find_highest_pass() const {
  // Each pass is at a higher L than the one before.
  const auto last = std::ranges::find(attempts.rbegin(), attempts.rend(), Attempt::Result::passed, &Attempt::result);
  return last == attempts.rend() ? nullptr : &*last;
}

const Attempt* Rating::find_decisive_attempt() const {
  return find_highest_pass() != nullptr || attempts.empty() ? find_highest_pass() : &attempts.back();
}

std::string format_rating(const Rating& rating, const RateOptions& options) {
  const Attempt* passed = rating.find_highest_pass();
  const Attempt* last = rating.find_decisive_attempt();
  std::string text = passed != nullptr
                         ? std::format("L = {}\n", passed->xways)
                         : std::format("No rating: {}\n", rating.failure.empty() ? last->cause : rating.failure);
  if (!options.is_standard()) {
    text += std::format("NOT A STANDARD RATING, which has {} minutes of traffic and the last {} in real time\n",
                        benchmark_minutes, standard_paced_minutes);
  }
  text += '\n' + table(make_summary_rows(rating, options), "<<");
  if (passed != nullptr) {
    text += '\n' + format_response_table(*passed, options);
  } else if (last != nullptr && !last->verdict.is_null()) {
    text += std::format("\n{}\n", last->verdict.at("text").get<std::string>());
  }
  return text;
}

json rating_to_json(const Rating& rating, const RateOptions& options) {
  const Attempt* passed = rating.find_highest_pass();
  json result = provenance(options.command);
  result.update({{"format", rating_format},
                 {"rating", passed != nullptr ? json(passed->xways) : json()},
                 {"standard", options.is_standard()},
                 {"limit", passed != nullptr ? json(find_binding_limit(rating)) : json()},
                 {"failure", rating.failure},
                 {"engine", options.is_braid() ? "braid" : options.engine.command},
                 {"queries", options.queries},
                 {"history", get_name(*options.queries.rbegin() > balance_query ? options.history : Extent::none)},
                 {"generator_version", generator_version},
                 {"seed", options.scenario.seed},
                 {"minutes", options.scenario.minutes},
                 {"pace", options.pace},
                 {"pace_from", options.get_pace_from()},
                 {"deadline_seconds", options.deadline_seconds},
                 {"seconds", rating.seconds},
                 {"probes", rating.probes},
                 {"probe_limits", rating.limits},
                 {"attempts", json::array()}});
  for (const Attempt& attempt : rating.attempts) result["attempts"].push_back(attempt_to_json(attempt));
  return result;
}

}  // namespace braid::lr
