#pragma once

#include <chrono>
#include <cstdint>
#include <functional>

namespace braid {

// Nanoseconds on a monotonic clock that all nodes of a run share.
using Clock = std::function<int64_t()>;

constexpr int64_t ns_per_ms = 1'000'000;
constexpr int64_t ns_per_second = 1'000'000'000;

inline int64_t get_steady_time_ns() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

inline double get_seconds_since(int64_t steady_ns) {
  return static_cast<double>(get_steady_time_ns() - steady_ns) / ns_per_second;
}

}  // namespace braid
