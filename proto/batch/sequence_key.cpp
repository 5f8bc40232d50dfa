#include "proto/batch/sequence_key.h"

#include <algorithm>
#include <numeric>

#include "proto/batch/values.h"

namespace braid {

Schema make_sequenced_schema(const Schema& base) {
  Schema sequenced = base;
  sequenced.name += sequenced_suffix;
  sequenced.untraced = &base;
  sequenced.columns.emplace_back(sequenced.columns.size(), "(clock)", Type::i64);
  sequenced.columns.emplace_back(sequenced.columns.size(), "(ordinal)", Type::u32);
  return sequenced;
}

void set_sequence_keys(SequenceKey key, size_t count, Multiarray& to) {
  if (!is_sequenced(to)) return;
  std::ranges::fill(to[get_clock_column(to)].last(count), key.clock);
  std::ranges::fill(to[get_ordinal_column(to)].last(count), key.ordinal);
}

void copy_sequence_keys(const Multiarray& from, std::span<const uint32_t> selection, Multiarray& to) {
  if (!is_sequenced(to)) return;
  const auto copy = [selection](auto source, auto target) {
    std::ranges::transform(selection, target.last(selection.size()).begin(),
                           [source](uint32_t row) { return source[row]; });
  };
  copy(from[get_clock_column(from)], to[get_clock_column(to)]);
  copy(from[get_ordinal_column(from)], to[get_ordinal_column(to)]);
}

std::vector<uint32_t> order_by_sequence_key(const Multiarray& sequenced, std::span<const ColumnInfo> tie_breakers) {
  std::vector<uint32_t> order(sequenced.size());
  std::iota(order.begin(), order.end(), 0);
  const std::span clocks = sequenced[get_clock_column(sequenced)];
  const std::span ordinals = sequenced[get_ordinal_column(sequenced)];
  // The rows come as a few sorted runs, which suits a merge sort.
  std::ranges::stable_sort(order, [&](uint32_t a, uint32_t b) {
    const std::strong_ordering by_key = SequenceKey{clocks[a], ordinals[a]} <=> SequenceKey{clocks[b], ordinals[b]};
    return std::is_lt(std::is_eq(by_key) ? compare_rows(sequenced, tie_breakers, a, b) : by_key);
  });
  return order;
}

Batch concatenate_batches(std::span<const Batch> batches) {
  if (batches.size() == 1) return batches.front();
  size_t row_count = 0;
  for (const Batch& batch : batches) row_count += batch.rows.size();
  Batch result{batches.front().metadata, Multiarray(batches.front().rows.schema())};
  result.rows.reserve(row_count);
  for (const Batch& batch : batches) result.rows.append(batch.rows);
  return result;
}

}  // namespace braid
