#pragma once

#include <map>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "linearroad/validator/validation_rules.h"
#include "proto/row_source.h"
#include "proto/wire/response_times.h"

namespace braid::lr::validator {

// Faults of one kind, with the earliest few described.
struct Faults {
  static constexpr size_t max_examples = 3;

  // `describe` is called only if this is one of the earliest.
  template <class Describe>
  void add(const Slots& slots, Describe describe) {
    ++count;
    if (examples.size() == max_examples && slots >= examples.rbegin()->first) return;
    examples.emplace(slots, describe());
    if (examples.size() > max_examples) examples.erase(std::prev(examples.end()));
  }

  uint64_t count = 0;
  std::multimap<Slots, std::string> examples;
};

// Statistics of actual minus expected, for one column of the wrong answers.
struct ColumnFaults {
  uint64_t rows = 0;
  uint64_t nulls = 0;  // among those rows
  double min_difference = 0;
  double max_difference = 0;
  double mean_absolute_difference = 0;
};

struct QueryVerdict {
  uint64_t expected = 0;
  uint64_t actual = 0;     // stored or not
  uint64_t unstored = 0;   // known only by the digests in a run's report
  uint64_t unmatched = 0;  // requests with no history row

  Faults wrong;
  Faults missing;
  Faults extra;
  Faults repeated;
  std::map<std::string, ColumnFaults> columns;
  // Minutes whose digest differs but whose rows were not compared, because they were not stored or enough faults had
  // already been found.
  std::vector<int64_t> unlisted_minutes;

  Faults late;
  int64_t slowest_ms = 0;
  ResponseByMinute minutes;  // those that are judged for lateness

  bool is_correct() const {
    return wrong.count + missing.count + extra.count + repeated.count == 0 && unlisted_minutes.empty();
  }
};

constexpr std::array<std::pair<const char*, Faults QueryVerdict::*>, 5> fault_kinds{{
    {"wrong", &QueryVerdict::wrong},
    {"missing", &QueryVerdict::missing},
    {"extra", &QueryVerdict::extra},
    {"repeated", &QueryVerdict::repeated},
    {"late", &QueryVerdict::late},
}};

struct Verdict {
  ValidationRules rules;
  ByQuery<QueryVerdict> queries;
  std::string run_status;   // if the answers are a Braid run's
  uint64_t input_rows = 0;  // before multiplying
  std::vector<FileDigest> inputs;
  std::vector<std::string> notes;
  double seconds = 0;

  // True if every expected answer occurs exactly once with the correct values, and a Braid run, if any, completed.
  bool is_correct() const;
  bool is_on_time() const;
  bool has_passed() const { return is_correct() && is_on_time(); }
};

// Formats the verdict for display. The last line begins with PASS or FAIL.
std::string format_verdict(const Verdict& verdict);
nlohmann::json verdict_to_json(const Verdict& verdict);
std::string format_verdict_minutes_csv(const Verdict& verdict);

}  // namespace braid::lr::validator
