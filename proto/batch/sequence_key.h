#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "proto/batch/batch.h"

// If a stage needs its rows in input order, every link upstream of it carries *sequenced* rows, whose two extra columns
// are a sequence key: the watermark at the input row that caused the row, and that input row's ordinal in its batch.
// Such a link also reports every batch, even an empty one, with the watermark at its end. So a timer's output lands in
// the batch in which the watermark reached the timer, whichever worker emits it and however messages are delayed.
namespace braid {

constexpr std::string_view sequenced_suffix = "+causes";

// Input rows count from 1, so a timer's output sorts before the row that advanced the watermark to the timer.
constexpr uint32_t timer_ordinal = 0;
constexpr uint32_t end_ordinal = UINT32_MAX;

struct SequenceKey {
  int64_t clock;
  uint32_t ordinal;

  auto operator<=>(const SequenceKey&) const = default;
};

Schema make_sequenced_schema(const Schema& base);

inline bool is_sequenced(const Multiarray& rows) { return rows.schema().untraced != nullptr; }
inline Column<int64_t> get_clock_column(const Multiarray& sequenced) { return {sequenced.schema().columns.size() - 2}; }
inline Column<uint32_t> get_ordinal_column(const Multiarray& sequenced) {
  return {sequenced.schema().columns.size() - 1};
}
inline SequenceKey get_sequence_key(const Multiarray& sequenced, size_t row) {
  return {sequenced[get_clock_column(sequenced)][row], sequenced[get_ordinal_column(sequenced)][row]};
}

// Both set the sequence keys of the last rows of `to`, and do nothing if `to` is not sequenced.
void set_sequence_keys(SequenceKey key, size_t count, Multiarray& to);
void copy_sequence_keys(const Multiarray& from, std::span<const uint32_t> selection, Multiarray& to);

// Returns the row indexes of `sequenced`, sorted by sequence key and then by the columns `tie_breakers`.
std::vector<uint32_t> order_by_sequence_key(const Multiarray& sequenced, std::span<const ColumnInfo> tie_breakers);

// `batches` must not be empty, and must all have the same sequence number.
Batch concatenate_batches(std::span<const Batch> batches);

}  // namespace braid
