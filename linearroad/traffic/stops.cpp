#include "linearroad/traffic/stops.h"

#include <algorithm>

#include "proto/event_time.h"

namespace braid::lr {
namespace {

constexpr int64_t stop_seconds = 30;

bool is_travel_lane(int lane) { return lane >= 1 && lane <= 3; }

// A vehicle is stopped at `location` at the end of each second in [`from`, `until`).
struct StopInterval {
  Stops::Location location;
  int64_t from;
  int64_t until;

  auto operator<=>(const StopInterval&) const = default;
};

}  // namespace

void Stops::add_report(uint32_t vid, int64_t time, Location location, bool stops) {
  reports_.push_back({vid, location, time, stops});
}

std::bitset<segments> Stops::close_minute(int64_t start) {
  const int64_t end = start + seconds_per_minute;
  std::ranges::stable_sort(reports_, {}, &Report::vid);
  std::vector<StopInterval> intervals;
  std::vector<Report> ongoing;
  for (auto report = reports_.begin(); report != reports_.end(); ++report) {
    if (!report->stops || !is_travel_lane(report->location.lane)) continue;
    int64_t until = report->time + stop_seconds;
    if (const auto next = report + 1; next != reports_.end() && next->vid == report->vid)
      until = std::min(until, next->time);
    if (const int64_t from = std::max(report->time, start); from < until)
      intervals.push_back({report->location, from, until});
    if (until > end) ongoing.push_back(*report);
  }
  reports_ = std::move(ongoing);

  // One vehicle's intervals never overlap, so an overlap involves two vehicles. If any overlap, two adjacent ones do.
  std::sort(intervals.begin(), intervals.end());
  std::bitset<segments> accidents;
  for (size_t i = 1; i < intervals.size(); ++i) {
    if (intervals[i].location == intervals[i - 1].location && intervals[i].from < intervals[i - 1].until)
      accidents.set(intervals[i].location.seg);
  }
  return accidents;
}

}  // namespace braid::lr
