#include "splitter/source/file_watermarks.h"

#include <algorithm>
#include <ranges>

#include "proto/batch/values.h"

namespace braid {
namespace {

// A row is ahead if this many of the next rows are witnesses against it, and they are at least one row in four.
constexpr size_t min_witness_count = 3;
constexpr size_t max_rows_per_witness = 4;
// It is also ahead if this many consecutive rows are.
constexpr size_t min_witness_run_length = 10;

// Returns the indexes of the rows that are more than `lateness` behind an earlier one.
std::vector<uint32_t> find_disordered_rows(std::span<const int64_t> times, int64_t lateness) {
  std::vector<uint32_t> rows;
  int64_t latest = no_time;
  for (uint32_t row = 0; row < times.size(); ++row) {
    latest = std::max(latest, times[row]);
    if (Int128{times[row]} + lateness < latest) rows.push_back(row);
  }
  return rows;
}

}  // namespace

void TimeIndex::add_chunk(uint64_t end_offset, std::span<const int64_t> times) {
  if (!times.empty()) entries_.push_back({end_offset, std::ranges::min(times)});
}

void TimeIndex::finish() {
  for (int64_t min_time = INT64_MAX; Entry& entry : std::views::reverse(entries_))
    entry.min_time = min_time = std::min(min_time, entry.min_time);
  is_finished_ = true;
}

int64_t TimeIndex::get_min_time_after(uint64_t offset) const {
  const auto entry = std::ranges::upper_bound(entries_, offset, {}, &Entry::end_offset);
  return entry == entries_.end() ? INT64_MAX : entry->min_time;
}

void TimeIndex::compute_clocks(uint64_t end_offset, std::span<const int64_t> times, std::span<int64_t> clocks) const {
  int64_t min_time = get_min_time_after(end_offset);
  for (size_t row = times.size(); row-- > 0;) clocks[row] = min_time = std::min(min_time, times[row]);
}

// A witness against a row is a following row that is on time now, and would be late if that row were believed. One
// suffices if it is more than `max_jump` behind, or if an earlier row that was ahead is still ahead.
uint64_t ObservedWatermark::compute_clocks(std::span<const int64_t> times, State& state,
                                           std::span<int64_t> clocks) const {
  const std::vector<uint32_t> disordered =
      max_jump == 0 ? std::vector<uint32_t>() : find_disordered_rows(times, lateness);
  std::span<const uint32_t> following = disordered;
  int64_t clock = state.clock;
  uint64_t far_future_count = 0;
  const auto is_ahead = [&](size_t row) {
    while (!following.empty() && following.front() <= row) following = following.subspan(1);
    const bool is_suspect = state.rejected_time > clock && times[row] >= state.rejected_time;
    size_t witness_count = 0;
    size_t run_start = 0;
    size_t run_end = 0;
    for (const uint32_t later : following) {
      if (later - row > lookahead_rows) break;
      const Int128 distance = Int128{times[row]} - times[later];
      if (distance <= lateness || Int128{times[later]} + lateness < clock) continue;
      if (later != run_end) run_start = later;
      run_end = later + 1;
      const bool are_frequent = ++witness_count * max_rows_per_witness >= later - row;
      const bool are_enough = witness_count >= min_witness_count || distance > max_jump || is_suspect;
      if (!(are_frequent && are_enough) && run_end - run_start < min_witness_run_length) continue;
      far_future_count += distance > max_jump;
      state.rejected_time = times[row];
      return true;
    }
    return false;
  };
  for (size_t row = 0; row < clocks.size(); ++row) {
    if (times[row] > clock && !is_ahead(row)) clock = times[row];
    clocks[row] = clock;
  }
  state.clock = clock;
  return far_future_count;
}

}  // namespace braid
