#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <vector>

#include "linearroad/validator/answer.h"
#include "linearroad/validator/traffic.h"
#include "proto/multiarray.h"

namespace braid::lr::validator {

// The answers and charges that result from input rows.
struct Outcome {
  std::vector<Answer> answers;
  std::vector<Charge> charges;
};

// The reference model of tolls, accidents and balances, per docs/linear-road.md. Shares no code with the engine.
class RoadModel {
 public:
  // Processes the next `rows` of lr.events, and appends to `outcome`. Skips requests that need a history.
  void add_events(const Multiarray& rows, Outcome& outcome);

 private:
  struct Report {
    int32_t time;
    int32_t pos;
    uint32_t vid;
    uint16_t xway;
    uint8_t dir;
    uint8_t seg;
    uint8_t lane;
    int8_t speed;

    uint64_t get_road() const { return xway * 2 + dir; }
    uint64_t get_vehicle_key() const { return get_road() << 32 | vid; }
    uint64_t make_segment_key(int segment) const { return get_road() << 8 | segment; }
  };
  // A vehicle on one road.
  struct Vehicle {
    Report latest;
    uint8_t stationary_reports = 0;
    uint8_t visit_reports = 0;
    int16_t visit_speed_sum = 0;
    int64_t quote = 0;
  };
  struct Segment {
    std::array<Traffic, 6> minutes;  // this one, and the five before it
    Conditions conditions = compute_conditions({});
  };
  // A vehicle was stopped here at the end of each of these seconds.
  struct Stop {
    std::tuple<uint64_t, uint8_t, int32_t> location;  // segment, lane and position
    int64_t first_second;
    int64_t last_second;

    auto operator<=>(const Stop&) const = default;
  };

  static Conditions compute_conditions(const std::array<Traffic, 5>& minutes_before);
  static void count_visit(const Report& report, bool continues, Vehicle& vehicle, Traffic& traffic);

  void apply_report(const Report& report, Outcome& outcome);
  void charge(const Report& report, int64_t toll, Outcome& outcome);
  int64_t notify(const Report& report, const Conditions& conditions, Outcome& outcome) const;
  std::optional<uint8_t> find_accident_ahead(const Report& report) const;
  void record_stop(const Vehicle& vehicle, int64_t next_report_time);

  void begin_minute(int64_t minute);
  void find_accidents(int64_t minute);

  int64_t minute_ = 0;
  absl::flat_hash_map<uint64_t, Vehicle> vehicles_;
  absl::flat_hash_map<uint64_t, Segment> segments_;
  absl::flat_hash_map<uint32_t, int64_t> balances_;
  std::vector<Stop> stops_;
  absl::flat_hash_set<uint64_t> accidents_;  // the segments with an accident in the previous minute
};

}  // namespace braid::lr::validator
