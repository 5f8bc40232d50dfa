#include "splitter/time_merge.h"

#include <algorithm>
#include <vector>

#include "proto/event_time.h"

namespace braid {

Batch merge_parts_by_time(std::span<const Batch> parts) {
  size_t row_count = 0;
  for (const Batch& part : parts) row_count += part.rows.size();
  const Batch& largest = *std::ranges::max_element(parts, {}, [](const Batch& part) { return part.rows.size(); });
  if (largest.rows.size() == row_count) return largest;

  Batch merged{largest.metadata, Multiarray(largest.rows.schema())};
  merged.rows.reserve(row_count);
  for (std::vector<size_t> next_rows(parts.size()); merged.rows.size() < row_count;) {
    int64_t time = INT64_MAX;
    for (size_t i = 0; i < parts.size(); ++i) {
      if (next_rows[i] < parts[i].rows.size()) time = std::min(time, time_of(parts[i].rows, next_rows[i]));
    }
    for (size_t i = 0; i < parts.size(); ++i) {
      const size_t first = std::exchange(next_rows[i], first_after(parts[i].rows, next_rows[i], time));
      merged.rows.append(parts[i].rows, first, next_rows[i] - first);
    }
  }
  return merged;
}

}  // namespace braid
