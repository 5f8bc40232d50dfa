#pragma once

#include <algorithm>
#include <array>
#include <cstddef>

namespace braid::lr {

// Interpolates linearly between `points`, which lie `spacing` apart from x = 0. Constant beyond the last point.
template <size_t count>
constexpr int interpolate(const std::array<int, count>& points, int spacing, int x) {
  const size_t below = std::min<size_t>(x / spacing, count - 1);
  const size_t above = std::min(below + 1, count - 1);
  return points[below] + (points[above] - points[below]) * (x % spacing) / spacing;
}

// The speed-density model: the mean speed, in miles per hour, of a segment that holds `vehicles`.
constexpr int get_speed_at_density(int vehicles) {
  constexpr std::array speeds{50, 47, 44, 39, 28, 19, 14, 10, 8, 6, 5, 4};
  return interpolate(speeds, 60, vehicles);
}

}  // namespace braid::lr
