#include "linearroad/traffic/road.h"

#include <algorithm>

#include "proto/error.h"
#include "proto/event_time.h"

namespace braid::lr {

bool Road::is_expired(int64_t time) const { return time >= minute_start_ + (lav_minutes + 1) * seconds_per_minute; }

void Road::catch_up(int64_t time) {
  if (vehicles_.needs_rehash() || time >= next_eviction_time_ || is_expired(time)) evict_departed_vehicles(time);
  if (time - minute_start_ >= seconds_per_minute) begin_minute(time - time % seconds_per_minute);
  ready_until_ = minute_start_ + seconds_per_minute;
}

void Road::evict_departed_vehicles(int64_t time) {
  // The maximum age of a retained vehicle at the next eviction, after the longest gap that does not expire the road.
  constexpr int64_t min_interval = 300;
  static_assert(max_report_gap + min_interval + 256 + (lav_minutes + 1) * seconds_per_minute < 1 << Vehicle::time_bits);

  const bool all_expired = is_expired(time);
  vehicles_.rebuild(20 + jitter_ / 16,
                    [=](const Vehicle& vehicle) { return !all_expired && vehicle.get_age(time) <= max_report_gap; });
  next_eviction_time_ = time + min_interval + jitter_;
}

void Road::begin_minute(int64_t start) {
  const int64_t minutes_passed = std::min<int64_t>((start - minute_start_) / seconds_per_minute, lav_minutes + 1);
  const std::bitset<segments> accidents = stops_.close_minute(start - seconds_per_minute);
  minute_start_ = start;

  for (int seg = 0; seg < segments; ++seg) {
    std::array<Visits, lav_minutes>& past = past_minutes_[seg];
    for (int64_t minute = 0; minute < minutes_passed; ++minute) {
      std::shift_right(past.begin(), past.end(), 1);
      past.front() = std::exchange(this_minute_[seg], {});
    }
    if (past.front().cars >> Vehicle::quote_bits != 0) {
      throw Error("Seg {} has {} cars in one minute; the maximum is {}", seg, past.front().cars,
                  (1 << Vehicle::quote_bits) - 1);
    }

    SegmentStatus& status = segment_statuses_[seg];
    status.lav = static_cast<int8_t>(compute_lav(past));
    status.accident_seg = SegmentStatus::no_accident;
    for (int distance = alert_distance; distance >= 0; --distance) {
      const int ahead = westward_ ? seg - distance : seg + distance;
      if (ahead >= 0 && ahead < segments && accidents[ahead]) status.accident_seg = static_cast<int8_t>(ahead);
    }
    status.congestion =
        status.accident_seg == SegmentStatus::no_accident ? compute_congestion(status.lav, past.front().cars) : 0;
  }
}

}  // namespace braid::lr
