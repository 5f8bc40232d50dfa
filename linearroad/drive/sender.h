#pragma once

#include <functional>
#include <string>

#include "linearroad/drive/due_times.h"
#include "proto/multiplication.h"
#include "proto/row_source.h"
#include "runtime/os/file_descriptor.h"
#include "runtime/replay/pace.h"

namespace braid::lr {

struct Timing {
  double pace = 1;        // 1 is real time, 0 as fast as the engine reads
  int64_t pace_from = 0;  // in a paced run, earlier minutes are fast-forwarded
};

// A second that the sender itself starts more than this late is reported.
constexpr int64_t tolerated_lag_ms = 10;

struct SendStatistics {
  uint64_t rows = 0;
  int64_t time = 0;  // of the latest row
  uint64_t paced_seconds = 0;
  // The longest delay from a paced second's due time to its first write, excluding time blocked on the engine.
  int64_t worst_lag_ns = 0;
  uint64_t lagging_seconds = 0;
  // The longest delay from a paced second's due time to the end of its last write.
  int64_t worst_delivery_ns = 0;
};

class InputClosed : public Error {
 public:
  using Error::Error;
};

// Writes an input as text, each second when it is due.
class Sender {
 public:
  struct Hooks {
    // Called several times a second, but never just before rows are due. It may throw.
    std::function<void()> run_periodic_checks;
    // Returns whether the engine has finished processing the fast-forwarded rows. Called after it has read them all.
    std::function<bool()> is_settled;
  };

  // `send` throws if the engine reads nothing for `timeout_ns`.
  Sender(FileDescriptor out, DueTimes& due_times, SendStatistics& statistics, Hooks hooks, int64_t timeout_ns);

  void send(RowSource& source, const Multiplication& multiplication, Timing timing);

 private:
  void start_clock(double speed, int64_t time);
  void send_pending_text();
  void sleep_until(int64_t deadline_ns);
  void write(std::string_view text);
  void check_timeout(int64_t waiting_since_ns) const;

  FileDescriptor out_;
  DueTimes& due_times_;
  SendStatistics& statistics_;
  Hooks hooks_;
  int64_t timeout_ns_;
  std::optional<Pace> pace_;

  // A paced second is formatted ahead, so that only the writing is left when it is due.
  std::string pending_text_;
  int64_t pending_time_ = 0;
  std::optional<int64_t> begun_time_;
  int64_t writing_ns_ = 0;  // since the sender was last ahead of the clock
};

}  // namespace braid::lr
