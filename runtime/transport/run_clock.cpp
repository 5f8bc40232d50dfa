#include "runtime/transport/run_clock.h"

#include <fcntl.h>
#include <sys/mman.h>

#include <algorithm>

#include "runtime/os/clock.h"
#include "runtime/os/file_descriptor.h"

namespace braid {
namespace {

// NTP's maximum slew rate, which is ten times the drift of a poor crystal.
constexpr int64_t ns_per_ns_of_drift = 2000;

int64_t* map_offset(const std::filesystem::path& path) {
  const FileDescriptor file(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600), "open " + path.string());
  errno = posix_fallocate(file.get(), 0, sizeof(int64_t));
  void* page =
      errno != 0 ? MAP_FAILED : mmap(nullptr, sizeof(int64_t), PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
  if (page == MAP_FAILED) throw Error("cannot map {}: {}", path.string(), errno_text());
  return static_cast<int64_t*>(page);
}

}  // namespace

void ClockOffset::add_round_trip(int64_t request_ns, int64_t remote_ns, int64_t response_ns) {
  const int64_t one_way_ns = (response_ns - request_ns) / 2;
  if (measured_ns_ && one_way_ns > error_ns(response_ns)) return;
  offset_ns_ = remote_ns - (request_ns + one_way_ns);
  error_ns_ = one_way_ns;
  measured_ns_ = response_ns;
}

int64_t ClockOffset::error_ns(int64_t now_ns) const {
  return error_ns_ + (now_ns - measured_ns_.value_or(now_ns)) / ns_per_ns_of_drift;
}

RunClock::RunClock(const std::filesystem::path& socket_directory)
    : offset_ns_(map_offset(socket_directory / "clock")) {}

RunClock::~RunClock() { munmap(offset_ns_, sizeof *offset_ns_); }

int64_t RunClock::now_ns() {
  const int64_t reading_ns = get_steady_time_ns() + std::atomic_ref(*offset_ns_).load();
  int64_t latest_ns = latest_ns_;
  while (reading_ns > latest_ns && !latest_ns_.compare_exchange_weak(latest_ns, reading_ns)) continue;
  return std::max(reading_ns, latest_ns);
}

}  // namespace braid
