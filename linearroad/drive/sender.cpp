#include "linearroad/drive/sender.h"

#include <poll.h>

#include <thread>

#include "linearroad/drive/channel.h"
#include "linearroad/schemas/schemas.h"
#include "proto/error.h"
#include "proto/event_time.h"
#include "runtime/formats/csv/formatter.h"
#include "runtime/replay/batcher.h"

namespace braid::lr {
namespace {

constexpr uint32_t batch_rows = 8192;  // small enough for the formatted text to stay in the cache
constexpr int max_sleep_ms = 50;

}  // namespace

Sender::Sender(FileDescriptor out, DueTimes& due_times, SendStatistics& statistics, Hooks hooks, int64_t timeout_ns)
    : out_(std::move(out)),
      due_times_(due_times),
      statistics_(statistics),
      hooks_(std::move(hooks)),
      timeout_ns_(timeout_ns) {}

void Sender::send(RowSource& source, const Multiplication& multiplication, Timing timing) {
  // Unpaced batches also hold at most one second, since a second is due when its first row is sent.
  const int64_t paced_from = timing.pace > 0 ? timing.pace_from * seconds_per_minute : 0;
  Batcher batcher(source, events::schema(), {batch_rows, multiplication, paced_from});
  CsvFormatter formatter;
  while (true) {
    while (!batcher.fill()) continue;
    const bool timed = batcher.paced();
    const Multiarray rows = batcher.take();
    if (rows.empty()) break;
    const int64_t time = time_of(rows, rows.size() - 1);

    if (timed && timing.pace > 0) {
      if (!pace_) start_clock(timing.pace, time);
      if (time != pending_time_) send_pending_text();
      pending_time_ = time;
      pending_text_ += formatter.format(rows);
      if (get_steady_time_ns() >= pace_->due_ns(time)) send_pending_text();
    } else {
      if (timed) due_times_.add(time, get_steady_time_ns());
      write(formatter.format(rows));
      hooks_.run_periodic_checks();
    }
    statistics_.rows += rows.size();
    statistics_.time = time;
  }
  send_pending_text();
}

void Sender::start_clock(double speed, int64_t time) {
  int64_t waiting_since_ns = get_steady_time_ns();
  for (int unread = get_unread_bytes(out_); unread > 0;) {
    if (wait_for_events(out_.get(), 0, max_sleep_ms)) break;  // the reader closed; the next write fails
    hooks_.run_periodic_checks();
    if (std::exchange(unread, get_unread_bytes(out_)) != unread) waiting_since_ns = get_steady_time_ns();
    check_timeout(waiting_since_ns);
  }
  while (!hooks_.is_settled()) sleep_until(get_steady_time_ns() + 3 * max_sleep_ms * ns_per_ms);
  // Starting slightly in the future leaves time to format the first second.
  pace_ = Pace{speed, time, get_steady_time_ns() + 4 * max_sleep_ms * ns_per_ms};
}

void Sender::send_pending_text() {
  if (pending_text_.empty() || !pace_) return;
  const int64_t due_ns = pace_->due_ns(pending_time_);
  if (get_steady_time_ns() < due_ns) {
    writing_ns_ = 0;
    sleep_until(due_ns);
  }
  const int64_t begun_ns = get_steady_time_ns();
  if (std::exchange(begun_time_, pending_time_) != pending_time_) {
    due_times_.add(pending_time_, due_ns);
    ++statistics_.paced_seconds;
    const int64_t lag_ns = begun_ns - due_ns - writing_ns_;
    statistics_.worst_lag_ns = std::max(statistics_.worst_lag_ns, lag_ns);
    statistics_.lagging_seconds += lag_ns > tolerated_lag_ms * ns_per_ms;
  }
  write(pending_text_);
  pending_text_.clear();
  const int64_t ended_ns = get_steady_time_ns();
  writing_ns_ += ended_ns - begun_ns;
  statistics_.worst_delivery_ns = std::max(statistics_.worst_delivery_ns, ended_ns - due_ns);
  hooks_.run_periodic_checks();
}

void Sender::sleep_until(int64_t deadline_ns) {
  while (deadline_ns - get_steady_time_ns() > 2 * max_sleep_ms * ns_per_ms) {
    hooks_.run_periodic_checks();
    std::this_thread::sleep_for(std::chrono::milliseconds(max_sleep_ms));
  }
  std::this_thread::sleep_for(std::chrono::nanoseconds(deadline_ns - get_steady_time_ns()));
}

void Sender::write(std::string_view text) {
  int64_t waiting_since_ns = get_steady_time_ns();
  while (!text.empty()) {
    if (const ssize_t written = ::write(out_.get(), text.data(), text.size()); written >= 0) {
      text.remove_prefix(written);
      waiting_since_ns = get_steady_time_ns();
    } else if (errno == EPIPE || errno == ECONNRESET) {
      throw InputClosed("the engine stopped reading its input at about Time {}", statistics_.time);
    } else if (errno != EAGAIN && errno != EINTR) {
      throw Error("cannot send the input: {}", errno_text());
    } else if (errno == EINTR || !wait_for_events(out_.get(), POLLOUT, max_sleep_ms)) {
      hooks_.run_periodic_checks();
      check_timeout(waiting_since_ns);
    }
  }
}

void Sender::check_timeout(int64_t waiting_since_ns) const {
  if (get_steady_time_ns() - waiting_since_ns > timeout_ns_) {
    throw Error("the engine has read nothing for {:g} s; if it needs longer, raise --timeout",
                static_cast<double>(timeout_ns_) / ns_per_second);
  }
}

}  // namespace braid::lr
