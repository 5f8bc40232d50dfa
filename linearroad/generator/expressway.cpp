#include "linearroad/generator/expressway.h"

#include <algorithm>

#include "linearroad/generator/congestion.h"

namespace braid::lr {
namespace {

constexpr int32_t segment_feet = 5280;
constexpr int32_t feet_per_mph = 44;  // between two reports
constexpr uint8_t entry_lane = 0;
constexpr uint8_t exit_lane = 4;
constexpr int32_t accident_period = 20 * 60;
constexpr uint32_t returning_percent = 10;
// At each report, some of the drivers in a jam decide to take the next exit.
constexpr int jam_speed_mph = 20;
constexpr uint64_t early_exits_per_1024 = 4;

constexpr int get_directed_segment(uint8_t dir, int segment) { return dir == 0 ? segment : segments - 1 - segment; }

}  // namespace

// Appends the rows of one second. The destructor releases the unused rows.
class SimulatedExpressway::RowAppender {
 public:
  struct Row {
    uint8_t type;
    uint32_t vid;
    int speed;
    uint16_t xway;
    uint8_t lane;
    uint8_t dir;
    int seg;
    uint32_t pos;
  };

  RowAppender(Multiarray& rows, int32_t time, size_t max_rows) : rows_(rows), time_(time), size_(rows.size()) {
    rows_.resize(size_ + max_rows);
  }
  RowAppender(const RowAppender&) = delete;
  RowAppender& operator=(const RowAppender&) = delete;
  ~RowAppender() { rows_.resize(size_); }

  void add(const Row& row) {
    const size_t index = size_++;
    rows_[events::type][index] = row.type;
    rows_[events::time][index] = time_;
    rows_[events::vid][index] = row.vid;
    rows_[events::speed][index] = static_cast<int8_t>(row.speed);
    rows_[events::xway][index] = row.xway;
    rows_[events::lane][index] = row.lane;
    rows_[events::dir][index] = row.dir;
    rows_[events::seg][index] = static_cast<int8_t>(row.seg);
    rows_[events::pos][index] = static_cast<int32_t>(row.pos);
  }

 private:
  Multiarray& rows_;
  int32_t time_;
  size_t size_;
};

SimulatedExpressway::SimulatedExpressway(const Scenario& scenario, uint16_t xway)
    : scenario_(scenario), xway_(xway), random_(scenario.make_random(Scenario::Part::driving).derive_sequence(xway)) {
  accident_.start = random_.draw_between(2 * 60, 6 * 60);
}

void SimulatedExpressway::simulate_second(int32_t time, Fleet& fleet, Multiarray& rows) {
  schedule_accidents(time);
  update_speeds();

  std::vector<uint32_t> entering;
  while (const auto returning = fleet.parked.extract({time, xway_})) entering.push_back(returning.mapped());
  for (uint32_t count = scenario_.count_arrivals(xway_, time); count > 0; --count) entering.push_back(fleet.next_vid++);

  std::vector<Vehicle>& cohort = cohorts_[time % report_seconds];
  RowAppender appender(rows, time, 2 * (cohort.size() + entering.size()));
  const auto report = [&](const Vehicle& vehicle, int speed) {
    const uint32_t pos = vehicle.dir == 0 ? vehicle.feet : segments * segment_feet - 1 - vehicle.feet;
    appender.add({events::position_report, vehicle.vid, speed, xway_, vehicle.lane, vehicle.dir,
                  static_cast<int>(pos / segment_feet), pos});
    if (random_.draw_chance(1)) add_request(vehicle, fleet.next_qid++, appender);
  };

  for (Vehicle& vehicle : cohort) {
    report(vehicle, move_vehicle(vehicle));
    if (vehicle.lane == exit_lane) end_trip(vehicle, time, fleet);
  }
  std::erase_if(cohort, [](const Vehicle& vehicle) { return vehicle.lane == exit_lane; });
  for (const uint32_t vid : entering) {
    const int speed = begin_trip(vid, cohort);
    report(cohort.back(), speed);
  }
}

// Accidents alternate between the two roads, so half an expressway has half the accidents.
void SimulatedExpressway::schedule_accidents(int32_t time) {
  if (time == accident_.start) {
    accident_.end = time + random_.draw_between(accident_period / 2, accident_period - report_seconds);
  } else if (time == accident_.end) {
    accident_ = {.start = accident_.start + accident_period, .dir = accident_.dir == 0};
  }
}

// A jam also slows the segment behind it, so it spreads upstream and its density stays bounded.
void SimulatedExpressway::update_speeds() {
  for (size_t dir = 0; dir < speeds_.size(); ++dir) {
    for (size_t segment = 0; segment < segments; ++segment) {
      speeds_[dir][segment] = get_speed_at_density(std::max(occupancy_[dir][segment], occupancy_[dir][segment + 1]));
    }
  }
  if (accident_.vehicles > 0) {
    int& speed = speeds_[accident_.dir][accident_.feet / segment_feet];
    speed = speed * 2 / 3;
  }
}

int SimulatedExpressway::move_vehicle(Vehicle& vehicle) {
  const bool accident_due = accident_.end != Accident::unset;
  if (vehicle.crashed && accident_due) return 0;
  vehicle.crashed = false;

  const int32_t from = vehicle.feet;
  const uint64_t random_bits = random_.draw_bits();
  // Only a crashed vehicle has speed 0.
  const int speed =
      std::max(1, (speeds_[vehicle.dir][from / segment_feet] * vehicle.speed_factor + int(random_bits & 255)) / 128);
  if (speed < jam_speed_mph && (random_bits >> 10 & 1023) < early_exits_per_1024) {
    vehicle.exit_feet = std::min(vehicle.exit_feet, from / segment_feet * segment_feet + segment_feet - 1);
  }
  vehicle.feet = std::min(from + speed * feet_per_mph, vehicle.exit_feet);
  const bool changes_lane = (vehicle.lane == entry_lane) | ((random_bits >> 8 & 3) == 0);
  vehicle.lane = changes_lane ? 1 + (random_bits >> 32) % 3 : vehicle.lane;

  if (vehicle.feet == vehicle.exit_feet) {
    vehicle.lane = exit_lane;
  } else if (accident_due && accident_.vehicles < 2) {
    vehicle.crashed = try_crash(vehicle, from);
  }
  --occupancy_[vehicle.dir][from / segment_feet];
  ++occupancy_[vehicle.dir][vehicle.feet / segment_feet];
  return vehicle.crashed ? 0 : speed;
}

// A random vehicle breaks down, and the next vehicle to reach it collides with it.
bool SimulatedExpressway::try_crash(Vehicle& vehicle, int32_t from_feet) {
  if (vehicle.dir != accident_.dir) return false;
  if (accident_.vehicles == 0) {
    if (!random_.draw_chance(1)) return false;
    accident_.feet = vehicle.feet;
    accident_.lane = vehicle.lane;
  } else if (from_feet >= accident_.feet || vehicle.feet < accident_.feet) {
    return false;
  }
  vehicle.feet = accident_.feet;
  vehicle.lane = accident_.lane;
  ++accident_.vehicles;
  return true;
}

int SimulatedExpressway::begin_trip(uint32_t vid, std::vector<Vehicle>& cohort) {
  const Trip trip = choose_trip();
  const uint8_t dir = trip.exit < trip.entry;
  const int entry = get_directed_segment(dir, trip.entry);
  cohort.push_back({.vid = vid,
                    .feet = entry * segment_feet + random_.draw_between(0, 999),
                    .exit_feet = get_directed_segment(dir, trip.exit) * segment_feet + random_.draw_between(4000, 4999),
                    .dir = dir,
                    .lane = entry_lane,
                    .speed_factor = static_cast<uint8_t>(random_.draw_normal(128, 14))});
  ++occupancy_[dir][entry];
  return std::min(random_.draw_between(20, 34), speeds_[dir][entry]);
}

void SimulatedExpressway::end_trip(const Vehicle& vehicle, int32_t time, Fleet& fleet) {
  --occupancy_[vehicle.dir][vehicle.feet / segment_feet];
  if (!random_.draw_chance(returning_percent)) return;
  const int32_t return_time = time + random_.draw_between(2 * 60, 30 * 60);
  const uint32_t other_xway =
      (xway_ + 1 + random_.draw_below(scenario_.get_xway_count() - 1)) % scenario_.get_xway_count();
  fleet.parked.emplace(std::pair(return_time, other_xway), vehicle.vid);
}

// lr.events keeps a request's fields in the columns of a report's.
void SimulatedExpressway::add_request(const Vehicle& vehicle, uint32_t qid, RowAppender& appender) {
  const uint32_t kind = random_.draw_below(10);
  if (kind < 5) {
    appender.add({.type = events::balance_request, .vid = vehicle.vid, .pos = qid});
  } else if (kind == 5) {
    const int day = random_.draw_between(1, toll_history_days);
    const uint16_t xway = scenario_.get_history_xway(vehicle.vid, day);
    appender.add({.type = events::expenditure_request, .vid = vehicle.vid, .xway = xway, .seg = day, .pos = qid});
  } else {
    const Trip trip = choose_trip();
    const uint8_t weekday = random_.draw_between(1, 7);
    const uint32_t minute = random_.draw_between(1, 1440);
    appender.add({.type = events::travel_request,
                  .vid = minute,
                  .speed = trip.exit,
                  .xway = xway_,
                  .lane = weekday,
                  .seg = trip.entry,
                  .pos = qid});
  }
}

SimulatedExpressway::Trip SimulatedExpressway::choose_trip() {
  while (true) {
    const Trip trip{.entry = random_.draw_between(0, segments - 1), .exit = random_.draw_normal(50, 20)};
    const bool has_road = trip.entry < trip.exit || (trip.entry > trip.exit && scenario_.get_road_count(xway_) == 2);
    if (has_road && trip.exit >= 0 && trip.exit < segments) return trip;
  }
}

}  // namespace braid::lr
