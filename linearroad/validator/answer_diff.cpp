#include "linearroad/validator/answer_diff.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <format>

#include "proto/detail/format_text.h"
#include "proto/error.h"

namespace braid::lr::validator {
namespace {

constexpr int max_balance_age_s = 60;

float get_fraction(const ActualAnswer& actual, size_t slot) {
  return slot == first_value_slot || slot == second_value_slot ? actual.fractions[slot - first_value_slot] : 0;
}

void add_difference(ColumnFaults& column, double difference) {
  ++column.rows;
  if (std::isnan(difference)) {
    ++column.nulls;
    return;
  }
  const uint64_t numbers = column.rows - column.nulls;
  column.min_difference = numbers == 1 ? difference : std::min(column.min_difference, difference);
  column.max_difference = numbers == 1 ? difference : std::max(column.max_difference, difference);
  column.mean_absolute_difference +=
      (std::abs(difference) - column.mean_absolute_difference) / static_cast<double>(numbers);
}

std::string describe_traffic(const Answer& toll) {
  std::vector<std::string> speeds;
  for (const float speed : toll.conditions.speeds)
    speeds.push_back(std::isnan(speed) ? "-" : std::format("{:.5g}", speed));
  return std::format("{} cars in the last minute; speeds {} in the last five, latest first; {}", toll.conditions.cars,
                     join_text(speeds, " "),
                     toll.accident_seg ? std::format("an accident in Seg {}", *toll.accident_seg) : "no accident");
}

}  // namespace

AnswerDiff::AnswerDiff(const Workload& workload, const ValidationRules& rules, const BalanceRequests& balance_requests,
                       ByQuery<std::set<int64_t>> minutes, ByQuery<QueryVerdict>& verdicts)
    : rules_(rules), copies_(rules.multiplication.copies), minutes_(std::move(minutes)), verdicts_(verdicts) {
  for (const Query query : all_queries) steps_[query] = rules.get_copy_step(query);
  const auto keep_answer = [&](const Answer& answer) {
    const bool allowed = rules.expects(answer) && (rules.loose || !answer.unmatched);
    if (allowed && minutes_[answer.query].contains(answer.time / 60)) answers_.push_back(answer);
  };
  const auto keep_charge = [&](const Charge& charge) {
    const auto is_requested_in = [&](int32_t minute) { return balance_requests.contains({charge.vid, minute}); };
    if (is_requested_in(charge.time / 60) || is_requested_in(charge.time / 60 + 1))
      charges_[charge.vid].push_back(charge);
  };
  compute_answers({.input = workload.input,
                   .history = minutes_[expenditure_query].empty() ? Rows() : workload.history,
                   .segment_history = minutes_[travel_query].empty() ? Rows() : workload.segment_history},
                  keep_answer, keep_charge);

  const auto key = [&](const Answer& answer) { return make_key(answer.query, rules.format.layout.get_slots(answer)); };
  std::ranges::sort(answers_, {}, [&](const Answer& answer) {
    return std::tuple(answer.query, answer.time, has_id_column(answer.query) ? answer.id : answer.values[0],
                      answer.unmatched);
  });
  for (uint32_t i = 0; i < answers_.size(); ++i) {
    ++groups_[answers_[i].query].try_emplace(key(answers_[i]), Group{.first = i}).first->second.size;
  }
  matched_.resize(answers_.size() * copies_);
  attempted_.resize(matched_.size());
}

uint64_t AnswerDiff::make_key(Query query, const Slots& slots) const {
  return slots[time_slot] << 32 | slots[has_id_column(query) ? id_slot : first_value_slot];
}

AnswerDiff::Match AnswerDiff::find_group(Query query, Slots slots) {
  int64_t& id = slots[has_id_column(query) ? id_slot : first_value_slot];
  if (id < 0 || id > UINT32_MAX) return {};
  const int64_t stride = steps_[query][id_slot];
  const int64_t copy = stride == 0 ? 0 : id / stride;
  id -= copy * stride;
  const auto found = groups_[query].find(make_key(query, slots));
  if (copy >= copies_ || found == groups_[query].end()) return {};
  return {&found->second, static_cast<uint32_t>(copy)};
}

Slots AnswerDiff::get_expected_slots(const Answer& answer, uint32_t copy) const {
  Slots slots = rules_.format.layout.get_slots(answer);
  for (size_t slot = 0; slot < slots.size(); ++slot) slots[slot] += copy * steps_[answer.query][slot];
  return slots;
}

void AnswerDiff::add_batch(const AnswerBatch& batch) {
  for (const ActualAnswer& actual : batch.answers) {
    if (minutes_[actual.query].contains(actual.get_minute())) match_answer(batch, actual);
  }
}

void AnswerDiff::match_answer(const AnswerBatch& batch, const ActualAnswer& actual) {
  QueryVerdict& verdict = verdicts_[actual.query];
  const auto where = [&] { return format_location(batch, actual); };
  const auto [group, copy] = find_group(actual.query, actual.slots);
  if (actual.query == balance_query) {
    ++balances_;
    const Slots swapped{actual.slots[time_slot], actual.slots[result_time_slot] + actual.slots[time_slot]};
    swapped_balances_ += group == nullptr && find_group(actual.query, swapped).group != nullptr;
  }
  if (group == nullptr || (!has_id_column(actual.query) && get_fraction(actual, first_value_slot) != 0)) {
    return verdict.extra.add(actual.slots, where);
  }
  if (!has_id_column(actual.query)) {
    if (group->anonymous_count == uint64_t{group->size} * copies_) return verdict.repeated.add(actual.slots, where);
    matched_[get_bit_index(group->first, 0) + group->anonymous_count++] = true;
    return;
  }

  // Match the expected answer with the fewest differing columns, preferring one that is not yet matched.
  const auto distance = [&, copy = copy](size_t index) {
    return std::tuple(std::popcount(find_differences(actual, answers_[index], copy)),
                      bool{matched_[get_bit_index(index, copy)]},
                      answers_[index].values[0] != actual.slots[first_value_slot]);
  };
  size_t closest = group->first;
  const size_t end = group->first + group->size;
  for (size_t index = closest + 1; index < end; ++index) {
    if (distance(index) < distance(closest)) closest = index;
  }
  if (find_differences(actual, answers_[closest], copy) != 0) {
    add_wrong(batch, actual, answers_[closest], copy);
    size_t attempt = group->first;
    while (attempt + 1 < end && attempted_[get_bit_index(attempt, copy)]) ++attempt;
    attempted_[get_bit_index(attempt, copy)] = true;
  } else if (matched_[get_bit_index(closest, copy)]) {
    verdict.repeated.add(actual.slots, where);
  } else {
    matched_[get_bit_index(closest, copy)] = true;
  }
}

unsigned AnswerDiff::find_differences(const ActualAnswer& actual, const Answer& answer, uint32_t copy) const {
  const Slots expected = get_expected_slots(answer, copy);
  unsigned differing = 0;
  for (size_t slot = 0; slot < expected.size(); ++slot) {
    const int64_t value = actual.slots[slot];
    const float fraction = get_fraction(actual, slot);
    bool allowed = value == expected[slot];
    if (!allowed && rules_.loose && answer.query == balance_query) {
      if (slot == first_value_slot) allowed = was_recent_balance(answer, value);
      if (slot == result_time_slot) allowed = -answer.time <= value && value <= 0;
    }
    if (!allowed || (fraction != 0 && !(answer.unmatched && std::isnan(fraction)))) differing |= 1U << slot;
  }
  return differing;
}

bool AnswerDiff::was_recent_balance(const Answer& request, int64_t balance) const {
  const auto found = charges_.find(request.vid);
  return found != charges_.end() && std::ranges::any_of(found->second, [&](const Charge& charge) {
           return request.time - max_balance_age_s <= charge.time && charge.time <= request.time &&
                  (balance == charge.balance_before || balance == charge.balance_after);
         });
}

void AnswerDiff::add_wrong(const AnswerBatch& batch, const ActualAnswer& actual, const Answer& answer, uint32_t copy) {
  QueryVerdict& verdict = verdicts_[actual.query];
  verdict.wrong.add(actual.slots, [&] {
    return std::format("{} should be {}", format_location(batch, actual), describe_expected(answer, copy));
  });
  const Slots expected = get_expected_slots(answer, copy);
  for (unsigned remaining = find_differences(actual, answer, copy); remaining != 0; remaining &= remaining - 1) {
    const auto slot = static_cast<Slot>(std::countr_zero(remaining));
    add_difference(verdict.columns[std::string(get_column_name(actual.query, slot))],
                   static_cast<double>(__int128_t{actual.slots[slot]} - expected[slot]) + get_fraction(actual, slot));
  }
}

void AnswerDiff::finish() {
  if (swapped_balances_ * 2 > balances_) {
    const bool original = rules_.format.layout.get_columns(balance_query) == Layout().get_columns(balance_query);
    throw Error("the balances do not fit {}: QID and ResultTime are swapped; try --layout {}",
                rules_.format.layout.describe(balance_query), original ? "walmart or --layout paper" : "original");
  }
  for (const auto& groups : groups_) {
    for (const auto& [key, group] : groups) add_missing(group);
  }
}

void AnswerDiff::add_missing(const Group& group) {
  const size_t end = group.first + group.size;
  for (uint32_t copy = 0; copy < copies_; ++copy) {
    size_t attempts = 0;
    for (size_t index = group.first; index < end; ++index) attempts += attempted_[get_bit_index(index, copy)];
    for (size_t index = group.first; index < end; ++index) {
      const Answer& answer = answers_[index];
      if (matched_[get_bit_index(index, copy)] || answer.unmatched) continue;
      if (attempts > 0) {
        --attempts;
      } else {
        verdicts_[answer.query].missing.add(get_expected_slots(answer, copy),
                                            [&] { return describe_expected(answer, copy); });
      }
    }
  }
}

std::string AnswerDiff::describe_expected(const Answer& answer, uint32_t copy) const {
  if (answer.unmatched) return "0, null or left out: the history has no such row";
  const Slots slots = get_expected_slots(answer, copy);
  std::vector<std::string> columns;
  for (const Slot slot : rules_.format.layout.get_columns(answer.query)) {
    if (slot >= emit_slot) continue;
    columns.push_back(std::format("{} {}", get_column_name(answer.query, slot),
                                  slot == result_time_slot ? answer.time : slots[slot]));
  }
  const auto in_copy = [&](const char* field, int64_t value) {
    return copy == 0 ? value : value + copy * rules_.multiplication.strides.at(field);
  };
  std::string text = join_text(columns, ", ");
  if (answer.query == balance_query) text += std::format("\n      the account of VID {}", in_copy("VID", answer.vid));
  if (answer.query <= accident_query) {
    text +=
        std::format("\n      entering XWay {}, Dir {}, Seg {}", in_copy("XWay", answer.xway), answer.dir, answer.seg);
  }
  return answer.query == toll_query ? text + "\n      " + describe_traffic(answer) : text;
}

}  // namespace braid::lr::validator
