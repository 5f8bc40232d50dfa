#pragma once

#include <algorithm>
#include "proto/batch/batch.h"

namespace braid {

// The watermark of rows that cannot be read ahead: the latest event time so far. One outlier must not make all later
// rows late, so it advances by more than `max_jump` only after several consecutive outliers, and then to the earliest
// of them.
class WatermarkGenerator {
 public:
  // A `max_jump` of 0 disables the outlier filter. With `follows_sparse_input`, regular long steps are no outliers.
  WatermarkGenerator(int64_t max_jump, bool follows_sparse_input, int64_t time = no_time)
      : max_jump_(max_jump), follows_sparse_input_(follows_sparse_input), time_(time) {}

  // Returns the number of rows that `time` shows to be isolated outliers.
  uint32_t observe_time(int64_t time);
  // Raises the watermark to `time` without a row.
  void advance_to(int64_t time) { time_ = std::max(time_, time); }
  int64_t get_time() const { return time_; }

  void persist(auto& state) { state(time_, outlier_run_length_, earliest_outlier_, latest_outlier_); }

 private:
  bool is_within_max_jump(int64_t time) const;
  bool is_sparse_step(int64_t time);

  int64_t max_jump_;
  bool follows_sparse_input_;
  int64_t time_;
  uint32_t outlier_run_length_ = 0;  // consecutive outliers up to the latest row
  int64_t earliest_outlier_ = 0;
  int64_t latest_outlier_ = 0;
  int64_t previous_time_ = no_time;
  uint64_t short_step_count_ = 0;  // since the latest long step
  uint64_t long_step_ = 0;  // the latest step from one row to the next that was over `max_jump`, until a step back
};

}  // namespace braid
