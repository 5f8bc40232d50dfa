#include "linearroad/validator/travel_model.h"

#include <algorithm>

#include "linearroad/schemas/schemas.h"
#include "linearroad/validator/traffic.h"
#include "proto/error.h"

namespace braid::lr::validator {
namespace {

constexpr uint64_t make_segment_key(uint64_t xway, uint64_t dir, uint64_t seg) { return xway << 9 | dir << 8 | seg; }
constexpr uint64_t make_weekday_key(uint64_t segment, uint64_t weekday) { return segment << 3 | weekday; }

struct HistoryRow {
  HistoryRow(const Multiarray& history, size_t row)
      : day(history[segment_history::day][row]),
        minute(history[segment_history::minute][row]),
        xway(history[segment_history::xway][row]),
        dir(history[segment_history::dir][row]),
        seg(history[segment_history::seg][row]),
        values(history[segment_history::lav][row], history[segment_history::cars][row],
               history[segment_history::toll][row]) {}

  uint64_t get_segment_key() const { return make_segment_key(xway, dir, seg); }
  uint64_t get_key() const { return get_segment_key() << 32 | day << 16 | minute; }

  int day, minute, xway, dir, seg;
  std::tuple<int8_t, uint16_t, int64_t> values;
};

}  // namespace

void TravelModel::add_requests(const Multiarray& events) {
  using namespace events;
  const std::span types = events[type];
  for (size_t row = 0; row < types.size(); ++row) {
    if (types[row] != travel_request) continue;
    const Request request{.time = events[time][row],
                          .qid = static_cast<uint32_t>(events[qid][row]),
                          .xway = events[xway][row],
                          .minute_of_week = static_cast<uint16_t>((events[weekday][row] - 1) * minutes_per_day +
                                                                  events[minute_of_day][row] - 1),
                          .first_seg = static_cast<uint8_t>(events[first_seg][row]),
                          .end_seg = static_cast<uint8_t>(events[end_seg][row])};
    requests_.push_back(request);
    for (int passed = request.first_seg; passed != request.end_seg; passed += request.get_step()) {
      requested_segments_.insert(make_segment_key(request.xway, request.get_dir(), passed));
    }
  }
}

void TravelModel::add_history(const Multiarray& history) {
  for (size_t index = 0; index < history.size(); ++index) {
    const HistoryRow row(history, index);
    if (!requested_segments_.contains(row.get_segment_key())) continue;
    const uint64_t weekday = make_weekday_key(row.get_segment_key(), (row.day - 1) % 7);
    Sums& sums = weekdays_.try_emplace(weekday, minutes_per_day).first->second[row.minute - 1];
    const uint64_t week = 1U << (row.day - 1) / 7;
    if ((sums.weeks_seen & week) != 0) {
      repeats_.try_emplace(row.get_key(), row.values);
      continue;
    }
    sums.weeks_seen |= week;
    if (const auto [lav, cars, toll] = row.values; lav >= 0) {
      ++sums.rows;
      sums.lav += lav;
      sums.cars += cars;
    }
  }
}

void TravelModel::verify_repeats(const Multiarray& history) const {
  for (size_t index = 0; index < history.size(); ++index) {
    const HistoryRow row(history, index);
    if (const auto repeat = repeats_.find(row.get_key()); repeat != repeats_.end() && repeat->second != row.values) {
      throw Error("the segment history has rows that differ for Day {}, Min {}, XWay {}, Dir {}, Seg {}; keep one",
                  row.day, row.minute, row.xway, row.dir, row.seg);
    }
  }
}

TravelModel::Sums TravelModel::get_sums(const Request& request, int seg, int minute_of_week) const {
  const auto found = weekdays_.find(
      make_weekday_key(make_segment_key(request.xway, request.get_dir(), seg), minute_of_week / minutes_per_day));
  return found == weekdays_.end() ? Sums{} : found->second[minute_of_week % minutes_per_day];
}

void TravelModel::emit_answers(const std::function<void(const Answer&)>& consume) const {
  for (const Request& request : requests_) {
    int seconds = 0;
    int64_t toll = 0;
    for (int seg = request.first_seg; seg != request.end_seg; seg += request.get_step()) {
      const Sums sums = get_sums(request, seg, (request.minute_of_week + seconds / 60) % (7 * minutes_per_day));
      const int speed = sums.rows == 0 ? 60 : sums.lav / sums.rows;
      const int cars = sums.rows == 0 ? 0 : sums.cars / sums.rows;
      toll += compute_congestion_toll(speed, cars);
      const int moving_speed = std::max(speed, 1);
      seconds += (3600 + moving_speed - 1) / moving_speed;
    }
    consume({.query = travel_query, .time = request.time, .id = request.qid, .values = {seconds, toll}});
  }
}

}  // namespace braid::lr::validator
