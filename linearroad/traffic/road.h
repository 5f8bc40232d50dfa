#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "linearroad/schemas/schemas.h"
#include "linearroad/schemas/toll.h"
#include "linearroad/traffic/id_table.h"
#include "linearroad/traffic/speeds.h"
#include "linearroad/traffic/stops.h"
#include "linearroad/traffic/vehicle.h"

namespace braid::lr {

struct Report {
  int32_t time;
  uint32_t vid;
  int32_t pos;
  int8_t speed;
  uint8_t lane;
  uint8_t seg;
};

// The values reported to every vehicle that enters a segment during one minute.
struct SegmentStatus {
  static constexpr int8_t no_accident = -1;

  uint32_t congestion;
  int8_t lav;
  int8_t accident_seg;
};

// One direction of one expressway: the rules for its position reports.
//
// A report takes three steps: `prefetch_vehicle`, `find_vehicle` and `apply_report`. Running each step over a block of
// reports overlaps their cache misses. Reports must be in time order, and a block must lie within one minute.
class Road {
 public:
  using Vehicles = IdTable<Vehicle>;
  using Home = Vehicles::Bucket*;
  static constexpr size_t max_block_reports = Vehicle::spare_slots;

  Road(uint32_t road_index, bool westward) : westward_(westward), jitter_(hash_id(road_index) % 256) {}

  Home prefetch_vehicle(uint32_t vid, int32_t time, uint8_t seg) {
    if (time >= ready_until_) [[unlikely]]
      catch_up(time);
    // With thousands of roads, even these are evicted from the cache between a road's consecutive seconds.
    __builtin_prefetch(&this_minute_[std::min<size_t>(seg, segments - 1)], 1);
    __builtin_prefetch(&segment_statuses_[std::min<size_t>(seg, segments - 1)]);
    return vehicles_.prefetch_home(vid);
  }
  Vehicle& find_vehicle(uint32_t vid, int32_t time, Home home) {
    return vehicles_.find_or_add(home, vid, [&] {
      if (vehicles_.needs_rehash()) ready_until_ = 0;
      // A new vehicle is initialised like one whose previous report has expired.
      Vehicle new_vehicle;
      new_vehicle.set_report(time - max_report_gap - 1, 0, 0, 0);
      new_vehicle.begin_visit(0);
      return new_vehicle;
    });
  }
  // Calls `outcomes.charge(toll)`, then `outcomes.notify(status)`, if `report` causes them. Returns false if the
  // vehicle has a previous report that is not exactly `report_interval` seconds older.
  bool apply_report(const Report& report, Vehicle& vehicle, auto&& outcomes);

  // True if none of the road's state can affect a report at or after `time`.
  bool is_expired(int64_t time) const;

  void persist(auto& state) {
    state(vehicles_, ready_until_, minute_start_, next_eviction_time_, segment_statuses_, this_minute_, past_minutes_,
          stops_);
  }

 private:
  static constexpr uint32_t exit_lane = 4;
  static constexpr uint32_t report_interval = 30;
  static constexpr uint32_t max_report_gap = 60;  // between a report and its previous one
  static constexpr uint32_t stopping_repeats = 3;
  static constexpr int lav_minutes = 5;
  static constexpr int alert_distance = 4;

  void begin_visit(const Report& report, Vehicle& vehicle);
  void extend_visit(const Report& report, Vehicle& vehicle);
  void catch_up(int64_t time);
  void evict_departed_vehicles(int64_t time);
  void begin_minute(int64_t start);

  Vehicles vehicles_;
  int64_t ready_until_ = 0;  // a report at or after this time requires `catch_up` first
  int64_t minute_start_ = -3600;
  bool westward_;
  uint32_t jitter_;  // keeps roads that fill alike from rebuilding their tables all at once
  int64_t next_eviction_time_ = 0;
  std::array<SegmentStatus, segments> segment_statuses_{};
  std::array<Visits, segments> this_minute_{};
  std::array<std::array<Visits, lav_minutes>, segments> past_minutes_{};  // the latest first
  Stops stops_;
};

inline bool Road::apply_report(const Report& report, Vehicle& vehicle, auto&& outcomes) {
  const uint32_t age = vehicle.get_age(report.time);
  const bool has_previous = age <= max_report_gap;
  const bool enters = !has_previous || vehicle.get_seg() != report.seg;

  if (enters) {
    if (has_previous) outcomes.charge(congestion_to_toll(vehicle.get_quote()));
    if (report.lane != exit_lane) outcomes.notify(segment_statuses_[report.seg]);
    vehicle.set_segment(report.seg, segment_statuses_[report.seg].congestion);
    begin_visit(report, vehicle);
  } else if (age > report.time - minute_start_) {
    begin_visit(report, vehicle);
  } else {
    extend_visit(report, vehicle);
  }
  if (report.lane == exit_lane) [[unlikely]]
    vehicle.set_segment(report.seg, 0);

  uint32_t repeats = 0;
  if (vehicle.get_pos() == report.pos || vehicle.get_repeat_count() != 0) [[unlikely]] {
    if (has_previous && vehicle.get_pos() == report.pos && vehicle.get_lane() == report.lane) {
      repeats = std::min(vehicle.get_repeat_count() + 1, stopping_repeats);
    }
    if (repeats == stopping_repeats || vehicle.get_repeat_count() == stopping_repeats) {
      stops_.add_report(report.vid, report.time, {report.seg, report.lane, report.pos}, repeats == stopping_repeats);
    }
  }
  vehicle.set_report(report.time, report.pos, report.lane, repeats);
  return age == report_interval || !has_previous;
}

inline void Road::begin_visit(const Report& report, Vehicle& vehicle) {
  Visits& visits = this_minute_[report.seg];
  visits.cars += 1;
  visits.scaled_speed_sum += compute_scaled_mean(report.speed, 1);
  vehicle.begin_visit(report.speed);
}

inline void Road::extend_visit(const Report& report, Vehicle& vehicle) {
  const int reports = vehicle.get_visit_report_count();
  const int sum = vehicle.get_visit_speed_sum();
  if (reports == max_visit_reports) return;
  this_minute_[report.seg].scaled_speed_sum +=
      compute_scaled_mean(sum + report.speed, reports + 1) - compute_scaled_mean(sum, reports);
  vehicle.extend_visit(report.speed);
}

}  // namespace braid::lr
