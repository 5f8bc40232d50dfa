#pragma once

#include <absl/container/flat_hash_map.h>

#include <set>
#include <span>

#include "linearroad/validator/minute_digests.h"

namespace braid::lr::validator {

// Matches the actual answers of selected minutes with the expected ones, row by row. Stores each expected answer once,
// plus two bits per copy.
class AnswerDiff {
 public:
  // The approximate memory for one expected answer and its copies.
  static uint64_t get_bytes_per_answer(uint32_t copies) { return sizeof(Answer) + 32 + copies / 4; }

  // Computes the expected answers of `minutes`. Faults are added to `verdicts`.
  AnswerDiff(const Workload& workload, const ValidationRules& rules, const BalanceRequests& balance_requests,
             ByQuery<std::set<int64_t>> minutes, ByQuery<QueryVerdict>& verdicts);

  void add_batch(const AnswerBatch& batch);
  // Records the missing answers. Throws if most balances match only with QID and ResultTime swapped.
  void finish();

 private:
  // The expected answers with the same type, time and identifier. There is nearly always only one.
  struct Group {
    uint32_t first = 0;
    uint32_t size = 0;
    uint64_t anonymous_count = 0;  // an alert without a VID matches any answer of the group
  };
  struct Match {
    Group* group = nullptr;
    uint32_t copy = 0;
  };

  bool has_id_column(Query query) const { return rules_.format.layout.has_column(query, id_slot); }
  uint64_t make_key(Query query, const Slots& slots) const;
  Match find_group(Query query, Slots slots);
  size_t get_bit_index(size_t answer, uint32_t copy) const { return answer * copies_ + copy; }
  Slots get_expected_slots(const Answer& answer, uint32_t copy) const;

  void match_answer(const AnswerBatch& batch, const ActualAnswer& actual);
  // Returns a mask with one bit for each slot whose value the rules do not allow.
  unsigned find_differences(const ActualAnswer& actual, const Answer& answer, uint32_t copy) const;
  bool was_recent_balance(const Answer& request, int64_t balance) const;
  void add_wrong(const AnswerBatch& batch, const ActualAnswer& actual, const Answer& answer, uint32_t copy);
  void add_missing(const Group& group);
  std::string describe_expected(const Answer& answer, uint32_t copy) const;

  const ValidationRules& rules_;
  uint32_t copies_;
  ByQuery<Slots> steps_;
  ByQuery<std::set<int64_t>> minutes_;
  ByQuery<QueryVerdict>& verdicts_;

  std::vector<Answer> answers_;  // ordered by group
  ByQuery<absl::flat_hash_map<uint64_t, Group>> groups_;
  absl::flat_hash_map<uint32_t, std::vector<Charge>> charges_;
  std::vector<bool> matched_;
  std::vector<bool> attempted_;  // one bit is set in a group for each of its wrong answers
  uint64_t balances_ = 0;
  uint64_t swapped_balances_ = 0;
};

}  // namespace braid::lr::validator
