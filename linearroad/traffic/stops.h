#pragma once

#include <bitset>
#include <cstdint>
#include <vector>

#include "linearroad/schemas/schemas.h"

namespace braid::lr {

// The stopped vehicles of one road. Reports are buffered, and accidents are computed once a minute.
class Stops {
 public:
  struct Location {
    uint8_t seg;
    uint8_t lane;
    int32_t pos;

    auto operator<=>(const Location&) const = default;
  };

  // Call for every report that stops its vehicle, and for the vehicle's next report, which ends that stop.
  void add_report(uint32_t vid, int64_t time, Location location, bool stops);

  // Returns the segments that had an accident in the completed minute that begins at `start`. Discards the stops that
  // do not extend beyond that minute.
  std::bitset<segments> close_minute(int64_t start);

  void persist(auto& state) { state(reports_); }

 private:
  struct Report {
    uint32_t vid;
    Location location;
    int64_t time;
    bool stops;
  };

  std::vector<Report> reports_;
};

}  // namespace braid::lr
