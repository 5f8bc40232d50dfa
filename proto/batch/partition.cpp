#include "proto/batch/partition.h"

#include <algorithm>
#include <numeric>

#include "proto/detail/find_first_index.h"

namespace braid {
namespace {

struct Run {
  uint32_t first;
  uint32_t count;
};

// Below this mean length, copying runs costs more than copying rows one by one.
constexpr size_t min_mean_run_length = 24;

std::vector<std::vector<Run>> find_runs(const Routing& routing, uint32_t partition_count) {
  std::vector<std::vector<Run>> runs(partition_count);
  const auto add = [](std::vector<Run>& part, uint32_t first, uint32_t count) {
    if (!part.empty() && part.back().first + part.back().count == first) {
      part.back().count += count;
    } else {
      part.push_back({first, count});
    }
  };
  uint32_t row = 0;
  const auto route_until = [&](uint32_t limit) {
    while (row < limit) {
      const uint32_t* keys = routing.keys.data();
      const auto differs = [keys, key = keys[row]](size_t other) { return keys[other] != key; };
      const uint32_t end = row + 1 == limit || differs(row + 1) ? row + 1 : find_first_index(row, limit, differs);
      add(runs[routing.keys[row] % partition_count], row, end - row);
      row = end;
    }
  };
  for (const uint32_t broadcast : routing.broadcast) {
    route_until(broadcast);
    for (std::vector<Run>& part : runs) add(part, row, 1);
    ++row;
  }
  route_until(routing.keys.size());
  return runs;
}

Multiarray gather(const Multiarray& rows, const std::vector<Run>& runs, const Allocator& allocate) {
  size_t row_count = 0;
  for (const Run& run : runs) row_count += run.count;
  Multiarray part(rows.schema());
  part.reserve(row_count, allocate);
  if (row_count < min_mean_run_length * runs.size() || rows.has_long_text()) {
    std::vector<uint32_t> selection(row_count);
    auto next = selection.begin();
    for (const Run& run : runs) {
      std::iota(next, next + run.count, run.first);
      next += run.count;
    }
    part.append(rows, selection);
    return part;
  }
  part.resize(row_count);
  for (const ColumnInfo& column : rows.schema().columns) {
    part.visit(column.index, [&]<class T>(std::span<T> values) {
      const T* from = rows[Column<T>{column.index}].data();
      T* to = values.data();
      for (const Run& run : runs) to = std::copy_n(from + run.first, run.count, to);
    });
  }
  return part;
}

}  // namespace

std::vector<Multiarray> partition(const Multiarray& rows, const Routing& routing, size_t partition_count,
                                  const Allocator& allocate) {
  std::vector<Multiarray> result;
  for (const std::vector<Run>& runs : find_runs(routing, partition_count))
    result.push_back(gather(rows, runs, allocate));
  return result;
}

}  // namespace braid
