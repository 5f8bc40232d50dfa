#include "linearroad/validator/fault_listing.h"

#include <algorithm>
#include <mutex>

#include "linearroad/validator/answer_diff.h"

namespace braid::lr::validator {
namespace {

// Each round rereads everything, so the number of rounds is limited once the verdict is certain.
constexpr int max_rounds_after_fault = 4;

using DifferingMinutes = std::set<std::pair<int64_t, Query>>;

DifferingMinutes find_differing_minutes(const ExpectedTally& expected, const ActualTally& actual,
                                        const Verdict& verdict) {
  DifferingMinutes pending_minutes;
  for (const Query query : all_queries) {
    for (const MinuteDigests* side : {&expected.digests[query], &actual.digests[query]}) {
      for (const auto& [minute, digest] : *side) {
        if (get_minute_digest(expected.digests[query], minute) == get_minute_digest(actual.digests[query], minute))
          continue;
        pending_minutes.emplace(minute, query);
      }
    }
    for (const int64_t minute : verdict.queries[query].unlisted_minutes) pending_minutes.erase({minute, query});
  }
  return pending_minutes;
}

// Removes and returns the earliest `pending_minutes` that fit in `budget_bytes`, and at least one.
ByQuery<std::set<int64_t>> take_next_round(DifferingMinutes& pending_minutes, const ExpectedTally& expected,
                                           uint32_t copies, uint64_t budget_bytes) {
  ByQuery<std::set<int64_t>> minutes;
  for (uint64_t bytes = 0; !pending_minutes.empty(); pending_minutes.erase(pending_minutes.begin())) {
    const auto [minute, query] = *pending_minutes.begin();
    const uint64_t minute_bytes =
        get_minute_digest(expected.digests[query], minute).rows / copies * AnswerDiff::get_bytes_per_answer(copies);
    if (bytes > 0 && bytes + minute_bytes > budget_bytes) break;
    bytes += minute_bytes;
    minutes[query].insert(minute);
  }
  return minutes;
}

}  // namespace

Digest get_minute_digest(const MinuteDigests& digests, int64_t minute) {
  const auto found = digests.find(minute);
  return found == digests.end() ? Digest{} : found->second;
}

void list_faults(const Workload& workload, const std::vector<AnswerFile>& files, const ExpectedTally& expected,
                 const ActualTally& actual, uint64_t budget_bytes, Verdict& verdict) {
  const ValidationRules& rules = verdict.rules;
  DifferingMinutes pending_minutes = find_differing_minutes(expected, actual, verdict);
  for (int failed_rounds = 0; !pending_minutes.empty() && failed_rounds < max_rounds_after_fault;) {
    AnswerDiff diff(workload, rules, expected.balance_requests,
                    take_next_round(pending_minutes, expected, rules.multiplication.copies, budget_bytes),
                    verdict.queries);
    std::mutex mutex;
    read_answers(files, rules.format, [&](const AnswerBatch& batch) {
      const std::lock_guard lock(mutex);
      diff.add_batch(batch);
    });
    diff.finish();
    if (!verdict.is_correct()) ++failed_rounds;
  }
  for (const auto& [minute, query] : pending_minutes) verdict.queries[query].unlisted_minutes.push_back(minute);
  for (QueryVerdict& query_verdict : verdict.queries) std::ranges::sort(query_verdict.unlisted_minutes);
}

}  // namespace braid::lr::validator
