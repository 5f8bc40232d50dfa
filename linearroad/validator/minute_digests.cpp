#include "linearroad/validator/minute_digests.h"

#include <bit>
#include <format>
#include <mutex>

#include "linearroad/validator/copies_digest.h"
#include "proto/error.h"

namespace braid::lr::validator {
namespace {

// Buffers one type's expected answers until there are enough to digest their copies efficiently.
class CopiesTally {
 public:
  CopiesTally(Query query, const ValidationRules& rules, MinuteDigests& digests)
      : query_(query), copies_(rules.multiplication.copies), step_(rules.get_copy_step(query)), digests_(digests) {}

  void add(const Slots& slots) {
    if (copies_ > 1 && step_[id_slot] > 0 && slots[id_slot] >= step_[id_slot]) {
      throw UsageError("the input has {} {}, so its stride cannot be {}", get_column_name(query_, id_slot),
                       slots[id_slot], step_[id_slot]);
    }
    if (slots[time_slot] / 60 != minute_ || fingerprints_.size() == 1 << 15) flush();
    minute_ = slots[time_slot] / 60;
    fingerprints_.push_back(compute_fingerprint(query_, slots));
  }

  void flush() {
    if (!fingerprints_.empty())
      digests_[minute_] += compute_copies_digest(fingerprints_, compute_fingerprint(query_, step_), copies_);
    fingerprints_.clear();
  }

 private:
  Query query_;
  uint32_t copies_;
  Slots step_;
  MinuteDigests& digests_;
  int64_t minute_ = 0;
  std::vector<uint64_t> fingerprints_;
};

// Consecutive answers of one type with the same minute and response time, which is the common case.
struct AnswerRun {
  int64_t minute;
  int64_t response_ms;
  Digest digest;
};

ByQuery<std::vector<AnswerRun>> split_into_runs(const AnswerBatch& batch) {
  ByQuery<std::vector<AnswerRun>> all;
  for (const ActualAnswer& answer : batch.answers) {
    std::vector<AnswerRun>& runs = all[answer.query];
    if (runs.empty() || runs.back().minute != answer.get_minute() || runs.back().response_ms != answer.response_ms) {
      runs.push_back({answer.get_minute(), answer.response_ms});
    }
    runs.back().digest.add(compute_fingerprint(answer.query, answer.slots) + std::bit_cast<uint64_t>(answer.fractions));
  }
  return all;
}

}  // namespace

ExpectedTally tally_expected(const Workload& workload, const ValidationRules& rules) {
  ExpectedTally tally;
  std::vector<CopiesTally> copies;
  copies.reserve(all_queries.size());
  for (const Query query : all_queries) copies.emplace_back(query, rules, tally.digests[query]);
  compute_answers(workload, [&](const Answer& answer) {
    if (!rules.expects(answer)) return;
    if (answer.unmatched) {
      ++tally.unmatched;
      return;
    }
    copies[answer.query].add(rules.format.layout.get_slots(answer));
    if (rules.loose && answer.query == balance_query) tally.balance_requests.emplace(answer.vid, answer.time / 60);
  });
  for (CopiesTally& query_tally : copies) query_tally.flush();
  return tally;
}

ActualTally tally_actual(const std::vector<AnswerFile>& files, const ValidationRules& rules) {
  ActualTally tally;
  std::vector<ResponseTimes> responses(deadlines_ms.begin(), deadlines_ms.end());
  std::mutex mutex;
  read_answers(files, rules.format, [&](const AnswerBatch& batch) {
    const ByQuery<std::vector<AnswerRun>> runs = split_into_runs(batch);
    const std::lock_guard lock(mutex);
    bool any_late = false;
    for (const Query query : all_queries) {
      tally.unjudged[query] += batch.unjudged[query];
      for (const auto& [minute, response_ms, digest] : runs[query]) {
        tally.digests[query][minute] += digest;
        if (!rules.is_timed(minute)) continue;
        responses[query].add(minute, response_ms, digest.rows);
        any_late |= response_ms > deadlines_ms[query];
      }
    }
    tally.other_lines += batch.other_lines;
    if (!any_late) return;
    for (const ActualAnswer& answer : batch.answers) {
      if (!rules.is_timed(answer.get_minute()) || answer.response_ms <= deadlines_ms[answer.query]) continue;
      tally.late[answer.query].add(answer.slots, [&] {
        return std::format("{} took {:.3f} s; the deadline is {} s", format_location(batch, answer),
                           answer.response_ms / 1e3, deadlines_ms[answer.query] / 1000);
      });
    }
  });
  for (const Query query : all_queries) tally.responses[query] = responses[query].by_minute();
  return tally;
}

std::string format_location(const AnswerBatch& batch, const ActualAnswer& answer) {
  std::string text(answer.text.substr(0, answer.text.find_last_not_of(" \r") + 1));
  std::ranges::replace_if(text, [](char c) { return c < ' ' || c > '~'; }, ' ');
  return std::format("{}:{}: {}", batch.file, answer.line, text);
}

}  // namespace braid::lr::validator
