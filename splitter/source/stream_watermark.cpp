#include "splitter/source/stream_watermark.h"

#include <chrono>

#include "proto/batch/values.h"
#include "proto/event_time.h"
#include "runtime/os/clock.h"

namespace braid {
namespace {

// A time that is at most this far ahead of the wall clock counts once the wall clock has reached it.
constexpr int64_t max_skew_seconds = 60;

}  // namespace

StreamWatermark::StreamWatermark(const ReaderPlan& plan, const Schema& schema, bool is_live)
    : plan_(plan),
      units_per_second_(get_time_units_per_second(schema)),
      is_live_(is_live && schema.loose_time_column),
      generator_(plan.max_jump, is_live) {}

void StreamWatermark::add_events(const std::vector<LiveSource::SenderEvent>& events) {
  if (is_live_) events_.append_range(events);
}

uint64_t StreamWatermark::observe_rows(const Multiarray& rows, std::span<int64_t> clocks, int64_t now_ns) {
  const std::optional<size_t> column = rows.schema().event_time_column();
  std::vector<int64_t> scratch_buffer(column || clocks.empty() ? 0 : rows.size());
  if (clocks.empty() && !rows.schema().loose_time_column) {
    if (!rows.empty()) generator_.advance_to(time_ = time_of(rows, rows.size() - 1));
    return 0;
  }
  std::span<const int64_t> times = column ? widen_to_int64(rows, *column, scratch_buffer) : scratch_buffer;
  uint64_t far_future_count = 0;
  if (!is_live_) {
    for (size_t row = 0; row < times.size(); ++row) {
      far_future_count += generator_.observe_time(times[row]);
      if (!clocks.empty()) clocks[row] = generator_.get_time();
    }
    time_ = generator_.get_time();
    return far_future_count;
  }
  for (apply_connection_events(now_ns); !times.empty() && !events_.empty(); apply_connection_events(now_ns)) {
    LiveSource::SenderEvent& event = events_.front();
    const size_t count = std::min(event.row_count, times.size());
    far_future_count += observe_sender(senders_.at(event.sender), times.first(count), clocks, now_ns);
    times = times.subspan(count);
    if (!clocks.empty()) clocks = clocks.subspan(count);
    if ((event.row_count -= count) == 0) events_.pop_front();
  }
  std::ranges::fill(clocks, time_);  // of multiplied copies
  return far_future_count;
}

void StreamWatermark::apply_connection_events(int64_t now_ns) {
  for (; !events_.empty() && events_.front().row_count == 0; events_.pop_front()) {
    const LiveSource::SenderEvent& event = events_.front();
    if (event.disconnects) {
      generator_ = senders_.extract(event.sender).mapped().generator;
    } else {
      // A client that reconnects continues its watermark.
      const bool continues = senders_.empty() || (time_ == no_time && generator_.get_time() == no_time);
      senders_.emplace(event.sender,
                       Sender{continues ? generator_ : WatermarkGenerator(plan_.max_jump, true, time_), now_ns});
    }
  }
  if (const int64_t min_time = get_min_time(nullptr, now_ns); min_time != INT64_MAX) time_ = std::max(time_, min_time);
}

int64_t StreamWatermark::get_min_time(const Sender* excluded, int64_t now_ns) const {
  int64_t min_time = INT64_MAX;
  for (const auto& [id, sender] : senders_) {
    const bool is_idle = plan_.idle_timeout_ms > 0 && now_ns - sender.active_ns >= plan_.idle_timeout_ms * ns_per_ms;
    const bool is_only_ahead = sender.has_future_rows && !sender.has_plausible_rows;
    if (&sender != excluded && !is_idle && !is_only_ahead) min_time = std::min(min_time, sender.generator.get_time());
  }
  return min_time;
}

uint64_t StreamWatermark::observe_sender(Sender& sender, std::span<const int64_t> times, std::span<int64_t> clocks,
                                         int64_t now_ns) {
  const int64_t wall_time = std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count() /
                            (ns_per_second / units_per_second_);
  const int64_t other_time = get_min_time(&sender, now_ns);
  uint64_t far_future_count = 0;
  if (sender.deferred_time != no_time && sender.deferred_time <= wall_time)
    far_future_count += sender.generator.observe_time(std::exchange(sender.deferred_time, no_time));
  for (size_t row = 0; row < times.size(); ++row) {
    if (Int128{times[row]} - wall_time > max_skew_seconds * units_per_second_) {
      ++far_future_count;
      sender.has_future_rows = true;
    } else {
      if (times[row] <= wall_time) {
        far_future_count += sender.generator.observe_time(times[row]);
      } else if (sender.deferred_time == no_time) {
        sender.deferred_time = times[row];
      }
      sender.has_plausible_rows = true;
      sender.active_ns = now_ns;
    }
    time_ = std::max(time_, std::min(other_time, sender.generator.get_time()));
    if (!clocks.empty()) clocks[row] = time_;
  }
  return far_future_count;
}

void StreamWatermark::advance_idle(int64_t since_ns, int64_t now_ns) {
  for (const auto& [id, sender] : senders_) time_ = std::max(time_, sender.generator.get_time());
  if (time_ == no_time) return;
  const int64_t unit_ns = ns_per_second / units_per_second_;
  time_ += now_ns / unit_ns - since_ns / unit_ns;
  generator_.advance_to(time_);
  for (auto& [id, sender] : senders_) sender.generator.advance_to(time_);
}

}  // namespace braid
