#pragma once

#include <array>
#include <cstdint>
#include <span>

namespace braid::lr {

// A visit's speed is the mean of at most this many reports. Speeds are in sixtieths, so every mean is an integer.
constexpr int max_visit_reports = 6;
constexpr int speed_scale = 60;

inline constexpr std::array<int, max_visit_reports + 1> scale_by_report_count{0, 60, 30, 20, 15, 12, 10};

constexpr int compute_scaled_mean(int speed_sum, int reports) { return speed_sum * scale_by_report_count[reports]; }

// The visits to one segment in one minute.
struct Visits {
  int64_t scaled_speed_sum = 0;
  uint32_t cars = 0;
};

// The mean of the speeds of up to five minutes, rounded toward zero; -1 if none has visits.
int compute_lav(std::span<const Visits> minutes);

}  // namespace braid::lr
