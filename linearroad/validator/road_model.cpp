#include "linearroad/validator/road_model.h"

#include <algorithm>
#include <limits>

#include "linearroad/schemas/schemas.h"

namespace braid::lr::validator {
namespace {

constexpr int max_report_gap_s = 60;
constexpr int reports_in_visit_speed = 6;
constexpr int reports_to_stop = 4;
constexpr int stop_duration_s = 30;
constexpr int alert_distance = 4;
constexpr int entry_lane = 0;
constexpr int exit_lane = 4;

}  // namespace

void RoadModel::add_events(const Multiarray& rows, Outcome& outcome) {
  using namespace events;
  const auto report_at = [times = rows[time], positions = rows[pos], vids = rows[vid], xways = rows[xway],
                          dirs = rows[dir], segs = rows[seg], lanes = rows[lane], speeds = rows[speed]](size_t row) {
    const auto on_road = static_cast<uint8_t>(std::clamp<int>(segs[row], 0, segments - 1));
    return Report{times[row], positions[row], vids[row], xways[row], dirs[row], on_road, lanes[row], speeds[row]};
  };
  constexpr size_t look_ahead = 8;
  const std::span types = rows[type];
  for (size_t row = 0; row < types.size(); ++row) {
    if (row + look_ahead < types.size()) vehicles_.prefetch(report_at(row + look_ahead).get_vehicle_key());
    const Report report = report_at(row);
    if (report.time / 60 != minute_) begin_minute(report.time / 60);
    if (types[row] == position_report) apply_report(report, outcome);
    if (types[row] == balance_request) {
      const auto account = balances_.find(report.vid);
      outcome.answers.push_back({.query = balance_query,
                                 .time = report.time,
                                 .id = static_cast<uint32_t>(rows[qid][row]),
                                 .values = {account == balances_.end() ? 0 : account->second},
                                 .vid = report.vid});
    }
  }
}

void RoadModel::apply_report(const Report& report, Outcome& outcome) {
  const auto [found, unknown] = vehicles_.try_emplace(report.get_vehicle_key());
  Vehicle& vehicle = found->second;
  const Report& previous = vehicle.latest;
  record_stop(vehicle, report.time);

  const bool has_previous = !unknown && report.time - previous.time <= max_report_gap_s;
  const bool enters = !has_previous || previous.seg != report.seg;
  const bool is_stationary = has_previous && previous.lane == report.lane && previous.pos == report.pos;
  vehicle.stationary_reports = is_stationary ? std::min(vehicle.stationary_reports + 1, reports_to_stop) : 1;

  Segment& segment = segments_[report.make_segment_key(report.seg)];
  count_visit(report, !enters && previous.time / 60 == minute_, vehicle, segment.minutes.front());

  if (enters && has_previous) charge(report, vehicle.quote, outcome);
  if (report.lane == exit_lane) {
    vehicle.quote = 0;
  } else if (enters) {
    vehicle.quote = notify(report, segment.conditions, outcome);
  }
  vehicle.latest = report;
}

void RoadModel::count_visit(const Report& report, bool continues, Vehicle& vehicle, Traffic& traffic) {
  const auto visit_sixtieths = [&] { return vehicle.visit_speed_sum * 60 / vehicle.visit_reports; };
  if (continues) {
    if (vehicle.visit_reports == reports_in_visit_speed) return;
    traffic.speed_sixtieths -= visit_sixtieths();
  } else {
    ++traffic.cars;
    vehicle.visit_reports = 0;
    vehicle.visit_speed_sum = 0;
  }
  ++vehicle.visit_reports;
  vehicle.visit_speed_sum += report.speed;
  traffic.speed_sixtieths += visit_sixtieths();
}

void RoadModel::charge(const Report& report, int64_t toll, Outcome& outcome) {
  if (toll == 0) return;
  int64_t& balance = balances_[report.vid];
  outcome.charges.push_back({report.vid, report.time, balance, balance + toll});
  balance += toll;
}

// Returns the quoted toll.
int64_t RoadModel::notify(const Report& report, const Conditions& conditions, Outcome& outcome) const {
  const std::optional<uint8_t> accident = find_accident_ahead(report);
  const int64_t toll = accident ? 0 : compute_congestion_toll(conditions.lav, conditions.cars);
  Answer answer{.query = toll_query,
                .time = report.time,
                .id = report.vid,
                .values = {conditions.lav, toll},
                .vid = report.vid,
                .xway = report.xway,
                .dir = report.dir,
                .seg = report.seg,
                .accident_seg = accident,
                .conditions = conditions};
  outcome.answers.push_back(answer);
  if (accident) {
    answer.query = accident_query;
    answer.values = {*accident};
    outcome.answers.push_back(answer);
  }
  return toll;
}

std::optional<uint8_t> RoadModel::find_accident_ahead(const Report& report) const {
  for (int distance = 0; distance <= alert_distance; ++distance) {
    const int seg = report.dir == 0 ? report.seg + distance : report.seg - distance;
    if (seg >= 0 && seg < segments && accidents_.contains(report.make_segment_key(seg))) return seg;
  }
  return std::nullopt;
}

void RoadModel::record_stop(const Vehicle& vehicle, int64_t next_report_time) {
  const Report& report = vehicle.latest;
  if (vehicle.stationary_reports < reports_to_stop || report.lane == entry_lane || report.lane == exit_lane) return;
  stops_.push_back({.location = {report.make_segment_key(report.seg), report.lane, report.pos},
                    .first_second = report.time,
                    .last_second = std::min(int64_t{report.time} + stop_duration_s, next_report_time) - 1});
}

void RoadModel::begin_minute(int64_t minute) {
  const int64_t now = minute * 60;
  for (const auto& [key, vehicle] : vehicles_) record_stop(vehicle, now);
  find_accidents(minute - 1);
  stops_.clear();

  absl::erase_if(vehicles_, [&](const auto& entry) { return now - entry.second.latest.time > max_report_gap_s; });
  if (vehicles_.size() < vehicles_.capacity() / 8) vehicles_.rehash(0);

  const int64_t passed = minute - minute_;
  for (auto& [key, segment] : segments_) {
    std::array<Traffic, 5> before;
    for (int64_t age = passed; age <= std::ssize(before); ++age) before[age - 1] = segment.minutes[age - passed];
    segment = {.conditions = compute_conditions(before)};
    std::ranges::copy(before, segment.minutes.begin() + 1);
  }
  absl::erase_if(segments_, [](const auto& entry) {
    return std::ranges::all_of(entry.second.minutes, [](const Traffic& traffic) { return traffic.cars == 0; });
  });
  minute_ = minute;
}

// One vehicle's stops never overlap, so an overlap involves two vehicles.
void RoadModel::find_accidents(int64_t minute) {
  for (Stop& stop : stops_) stop.first_second = std::max(stop.first_second, minute * 60);
  std::erase_if(stops_, [](const Stop& stop) { return stop.last_second < stop.first_second; });
  std::ranges::sort(stops_);
  accidents_.clear();
  for (size_t i = 1; i < stops_.size(); ++i) {
    const Stop& earlier = stops_[i - 1];
    const Stop& later = stops_[i];
    if (earlier.location == later.location && later.first_second <= earlier.last_second) {
      accidents_.insert(std::get<0>(later.location));
    }
  }
}

Conditions RoadModel::compute_conditions(const std::array<Traffic, 5>& minutes_before) {
  Conditions conditions{.cars = minutes_before.front().cars, .lav = static_cast<int8_t>(compute_lav(minutes_before))};
  std::ranges::transform(minutes_before, conditions.speeds.begin(), [](const Traffic& traffic) {
    return traffic.cars == 0 ? std::numeric_limits<float>::quiet_NaN()
                             : static_cast<float>(traffic.speed_sixtieths) / static_cast<float>(60 * traffic.cars);
  });
  return conditions;
}

}  // namespace braid::lr::validator
