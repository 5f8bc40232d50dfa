#pragma once

#include <optional>

#include "proto/multiarray.h"

namespace braid {

// The checks on an input that span rows or fields: time order, and the schema's own.
class RowChecks {
 public:
  explicit RowChecks(int64_t latest_time = Range{}.min) : latest_time_(latest_time) {}

  int64_t get_latest_time() const { return latest_time_; }
  // Returns the first bad row of `rows`, the next batch. A batch with a bad row does not update the latest time.
  std::optional<BadRow> check(const Multiarray& rows);

 private:
  int64_t latest_time_;
};

// The first row with an unknown tag or a value outside its field's range. Text is checked as it is parsed; this is for
// rows that arrive as columns.
std::optional<BadRow> find_out_of_range(const Multiarray& rows);

}  // namespace braid
