#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <optional>

// A run's clock is the coordinator's steady clock. Every other host periodically measures its own offset from that.
namespace braid {

// The offset to add to this host's clock, estimated from the round trip with the smallest error bound.
class ClockOffset {
 public:
  // The coordinator's clock read `remote_ns` between `request_ns` and `response_ns`, which are on this host's clock.
  void add_round_trip(int64_t request_ns, int64_t remote_ns, int64_t response_ns);

  int64_t offset_ns() const { return offset_ns_; }
  // Returns the error bound at `now_ns`. Clocks drift, so the bound grows until a better round trip is added.
  int64_t error_ns(int64_t now_ns) const;

 private:
  int64_t offset_ns_ = 0;
  int64_t error_ns_ = 0;
  std::optional<int64_t> measured_ns_;
};

// The run's clock. Its offset, initially 0, is in a memory page that the processes of one host share.
class RunClock {
 public:
  explicit RunClock(const std::filesystem::path& socket_directory);
  RunClock(const RunClock&) = delete;
  RunClock& operator=(const RunClock&) = delete;
  ~RunClock();

  void set_offset(int64_t offset_ns) { std::atomic_ref(*offset_ns_).store(offset_ns); }
  // Monotonic: after a backward correction, the result is constant until the clock catches up.
  int64_t now_ns();

 private:
  int64_t* offset_ns_;
  std::atomic<int64_t> latest_ns_ = INT64_MIN;
};

}  // namespace braid
