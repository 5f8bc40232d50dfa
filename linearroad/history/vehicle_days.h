#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>

#include "linearroad/history/packing.h"
#include "linearroad/history/share_spool.h"

namespace braid::lr {

// One vehicle's toll history rows in one shard, ordered by day and then expressway. Encoded as a count and three
// series: day minus index, expressway minus the record's, and toll. Consecutive days on one expressway need no bits.
class VehicleDays {
 public:
  explicit VehicleDays(const Record& record) : VehicleDays(record.xway, Unpacker(record.bytes)) {}

  size_t size() const { return size_; }
  int64_t get_day(size_t index) const { return days_[index] + static_cast<int64_t>(index); }
  int64_t get_xway(size_t index) const { return xways_[index] + first_xway_; }
  int64_t get_toll(size_t index) const { return tolls_[index]; }
  std::optional<int64_t> find_toll(int64_t requested_day, int64_t requested_xway) const;

 private:
  VehicleDays(uint32_t first_xway, Unpacker bytes);

  uint32_t first_xway_;
  size_t size_;
  Series days_;
  Series xways_;
  Series tolls_;
};

// Visits one record per vehicle of the shard, including copies, in ascending order of id, which is the VID.
void for_each_vehicle(const HistoryShare& share, const std::function<void(const Record&)>& visit);

}  // namespace braid::lr
