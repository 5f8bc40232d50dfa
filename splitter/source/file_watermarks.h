#pragma once

#include <span>
#include <vector>

#include "proto/batch/batch.h"

// The two ways to derive a file's watermark at each of its rows, which is that row's clock, from unordered event times.
namespace braid {

// Gives the exact watermark: the earliest time in the rest of the file. A first pass fills it.
class TimeIndex {
 public:
  // Adds the `times` of the chunk that ends at `end_offset`. Chunks come in order, and then `finish` is called.
  void add_chunk(uint64_t end_offset, std::span<const int64_t> times);
  void finish();
  bool is_finished() const { return is_finished_; }

  // Returns the earliest time after `offset`, or INT64_MAX if there is none.
  int64_t get_min_time_after(uint64_t offset) const;
  // Writes the clocks of the chunk that has `times` and ends at `end_offset`.
  void compute_clocks(uint64_t end_offset, std::span<const int64_t> times, std::span<int64_t> clocks) const;

  void persist(auto& state) { state(entries_, is_finished_); }

 private:
  struct Entry {
    uint64_t end_offset;
    int64_t min_time;  // in this chunk and, once finished, in all later ones
  };

  std::vector<Entry> entries_;
  bool is_finished_ = false;
};

// Gives the latest time so far, without the rows that the next ones show to be ahead.
struct ObservedWatermark {
  static constexpr size_t lookahead_rows = 1024;

  struct State {
    int64_t clock = no_time;
    int64_t rejected_time = no_time;  // of the last row that was found to be ahead
  };

  // Advances `state` over the first `clocks.size()` of `times`, and writes their clocks; the rest of `times` is the
  // lookahead. Returns the number of rows that are more than `max_jump` ahead.
  uint64_t compute_clocks(std::span<const int64_t> times, State& state, std::span<int64_t> clocks) const;

  int64_t lateness = 0;
  int64_t max_jump = 0;  // 0 to believe every row
};

}  // namespace braid
