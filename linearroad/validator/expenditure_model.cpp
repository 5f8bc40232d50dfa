#include "linearroad/validator/expenditure_model.h"

#include "linearroad/schemas/schemas.h"
#include "proto/error.h"

namespace braid::lr::validator {
namespace {

constexpr uint64_t make_key(uint64_t vid, uint64_t xway, uint64_t day) { return vid << 32 | xway << 8 | day; }

}  // namespace

void ExpenditureModel::add_requests(const Multiarray& events) {
  using namespace events;
  const std::span types = events[type];
  for (size_t row = 0; row < types.size(); ++row) {
    if (types[row] != expenditure_request) continue;
    const uint64_t key = make_key(events[vid][row], events[xway][row], events[day][row]);
    requests_.push_back({events[time][row], static_cast<uint32_t>(events[qid][row]), key});
    tolls_.try_emplace(key);
  }
}

void ExpenditureModel::add_history(const Multiarray& history) {
  const std::span vids = history[toll_history::vid];
  const std::span xways = history[toll_history::xway];
  const std::span days = history[toll_history::day];
  for (size_t row = 0; row < history.size(); ++row) {
    const auto requested = tolls_.find(make_key(vids[row], xways[row], days[row]));
    if (requested == tolls_.end()) continue;
    const int64_t toll = history[toll_history::toll][row];
    if (const int64_t earlier = requested->second.value_or(toll); earlier != toll) {
      throw Error("the toll history gives VID {}, Day {}, XWay {} both {} and {}; remove one of the rows", vids[row],
                  days[row], xways[row], earlier, toll);
    }
    requested->second = toll;
  }
}

void ExpenditureModel::emit_answers(const std::function<void(const Answer&)>& consume) const {
  for (const auto& [time, qid, key] : requests_) {
    const std::optional<int64_t> toll = tolls_.at(key);
    consume({.query = expenditure_query, .unmatched = !toll, .time = time, .id = qid, .values = {toll.value_or(0)}});
  }
}

}  // namespace braid::lr::validator
