#include "splitter/source/watermark_generator.h"

#include <utility>

#include "proto/batch/values.h"

namespace braid {
namespace {

constexpr uint32_t min_rows_to_start = 2;
constexpr uint32_t min_rows_to_jump = 10;
// A feed of working days steps by three days over a weekend.
constexpr uint64_t max_sparse_step_ratio = 4;

}  // namespace

bool WatermarkGenerator::is_within_max_jump(int64_t time) const {
  return max_jump_ == 0 || Int128{time} - time_ <= max_jump_;
}

bool WatermarkGenerator::is_sparse_step(int64_t time) {
  const int64_t previous_time = std::exchange(previous_time_, time);
  if (previous_time == no_time || Int128{time} - previous_time <= max_jump_) {
    if (Int128{previous_time} - time > max_jump_) long_step_ = 0;
    ++short_step_count_;
    return false;
  }
  const uint64_t step = static_cast<uint64_t>(time) - static_cast<uint64_t>(previous_time);
  const bool was_dense = std::exchange(short_step_count_, 0) >= min_rows_to_jump;
  const uint64_t previous_step = std::exchange(long_step_, was_dense ? 0 : step);
  return !was_dense && previous_step > 0 && step / max_sparse_step_ratio <= previous_step;
}

uint32_t WatermarkGenerator::observe_time(int64_t time) {
  if (follows_sparse_input_ && max_jump_ > 0 && is_sparse_step(time)) {
    advance_to(time);
    outlier_run_length_ = 0;
    return 0;
  }
  if (is_within_max_jump(time)) {
    time_ = std::max(time_, time);
    return std::exchange(outlier_run_length_, 0);
  }
  earliest_outlier_ = outlier_run_length_ == 0 ? time : std::min(earliest_outlier_, time);
  latest_outlier_ = outlier_run_length_ == 0 ? time : std::max(latest_outlier_, time);
  if (++outlier_run_length_ < (time_ != no_time ? min_rows_to_jump : min_rows_to_start)) return 0;
  outlier_run_length_ = 0;
  time_ = earliest_outlier_;
  if (!is_within_max_jump(latest_outlier_)) return long_step_ > 0 ? 0 : 1;
  time_ = latest_outlier_;
  return 0;
}

}  // namespace braid
