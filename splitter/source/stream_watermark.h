#pragma once

#include <deque>
#include <map>

#include "proto/counters.h"
#include "proto/plan/plan.h"
#include "runtime/connectors/live/live_source.h"
#include "splitter/source/watermark_generator.h"

namespace braid {

// The watermark of a SequentialSource. Each sender of a live input has its own, and the stream's is the minimum of
// those that are not idle. Any other input is a single sender.
class StreamWatermark {
 public:
  StreamWatermark(const ReaderPlan& plan, const Schema& schema, bool is_live);

  // Queues `events`, which say whose the next rows are.
  void add_events(const std::vector<LiveSource::SenderEvent>& events);
  // Advances the watermark over `rows`, which were read at `now_ns`, and writes it for each row to `clocks` unless that
  // is empty. Returns the number of far-future rows.
  uint64_t observe_rows(const Multiarray& rows, std::span<int64_t> clocks, int64_t now_ns);
  // Call when no sender has sent a row from `since_ns` to `now_ns`: the watermark follows the wall clock.
  void advance_idle(int64_t since_ns, int64_t now_ns);
  int64_t get_time() const { return time_; }

  void persist(auto& state) {
    state(generator_);
    if (!is_live_) time_ = generator_.get_time();
  }

 private:
  struct Sender {
    WatermarkGenerator generator;
    int64_t active_ns = 0;
    int64_t deferred_time = no_time;  // slightly ahead of the wall clock when it was read
    bool has_future_rows = false;
    bool has_plausible_rows = false;
  };

  void apply_connection_events(int64_t now_ns);
  // The minimum watermark of the active senders other than `excluded`; INT64_MAX if there is none.
  int64_t get_min_time(const Sender* excluded, int64_t now_ns) const;
  uint64_t observe_sender(Sender& sender, std::span<const int64_t> times, std::span<int64_t> clocks, int64_t now_ns);

  const ReaderPlan& plan_;
  int64_t units_per_second_;
  bool is_live_;
  WatermarkGenerator generator_;  // of a live input: that of the sender that disconnected last
  std::map<uint64_t, Sender> senders_;
  std::deque<LiveSource::SenderEvent> events_;
  int64_t time_ = no_time;
};

}  // namespace braid
