#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <vector>

#include "linearroad/generator/scenario.h"
#include "linearroad/schemas/schemas.h"
#include "proto/multiarray.h"

namespace braid::lr {

// State shared by the expressways of a scenario.
struct Fleet {
  uint32_t next_vid = 0;
  uint32_t next_qid = 0;
  // Vehicles between trips, keyed by the start time and expressway of their next trip.
  std::multimap<std::pair<int32_t, uint32_t>, uint32_t> parked;
};

// Simulates the vehicles of one expressway.
class SimulatedExpressway {
 public:
  SimulatedExpressway(const Scenario& scenario, uint16_t xway);

  // Appends the reports and requests of second `time` to `rows`. Call for consecutive seconds.
  void simulate_second(int32_t time, Fleet& fleet, Multiarray& rows);

 private:
  static constexpr int32_t report_seconds = 30;

  // Positions are measured in the direction of travel, so both roads have the same rules.
  struct Vehicle {
    uint32_t vid;
    int32_t feet;
    int32_t exit_feet;
    uint8_t dir;
    uint8_t lane;
    uint8_t speed_factor;  // relative to the segment's mean speed, in 128ths
    uint8_t crashed;
  };
  struct Accident {
    static constexpr int32_t unset = -1;

    int32_t start = 0;
    int32_t end = unset;  // set when the accident starts
    uint8_t dir = 0;
    uint8_t lane = 0;
    int32_t feet = 0;
    int vehicles = 0;
  };
  struct Trip {
    int entry;
    int exit;
  };
  class RowAppender;

  void schedule_accidents(int32_t time);
  void update_speeds();
  // These return the speed to report.
  int move_vehicle(Vehicle& vehicle);
  int begin_trip(uint32_t vid, std::vector<Vehicle>& cohort);
  bool try_crash(Vehicle& vehicle, int32_t from_feet);
  void end_trip(const Vehicle& vehicle, int32_t time, Fleet& fleet);
  void add_request(const Vehicle& vehicle, uint32_t qid, RowAppender& appender);
  Trip choose_trip();

  Scenario scenario_;
  uint16_t xway_;
  Random random_;
  // Indexed by report time modulo 30 s. Each cohort is in order of entry.
  std::array<std::vector<Vehicle>, report_seconds> cohorts_;
  std::array<std::array<int, segments + 1>, 2> occupancy_{};
  std::array<std::array<int, segments>, 2> speeds_{};
  Accident accident_;
};

}  // namespace braid::lr
