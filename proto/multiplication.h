#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "proto/multiarray.h"

namespace braid {

// By field name: the increment from one copy of a row to the next.
using Strides = std::map<std::string, int64_t>;

// Each row expands to `copies` rows. With one copy the strides are unused, and may be missing.
struct Multiplication {
  uint32_t copies = 1;
  Strides strides;
};

// Raises each stride to one more than the largest value of its field in `rows`.
void widen_strides(const Multiarray& rows, Strides& strides);

// Throws if a field of `schema` has no stride, or its last copy would leave its range.
void verify_multiplication(const Schema& schema, const Multiplication& multiplication);

// Makes the copies of some rows.
class Multiplier {
 public:
  // Throws if a value is not below its stride, since its copies would collide with other rows'.
  Multiplier(Multiarray rows, const Multiplication& multiplication);

  const Multiarray& rows() const { return rows_; }
  // Appends copy number `copy`, from 0, of `count` rows.
  void append_copy(uint32_t copy, size_t first, size_t count, Multiarray& to) const;

 private:
  Multiarray rows_;
  Multiarray steps_;  // what one copy adds to each value
  std::vector<size_t> stepped_columns_;
};

}  // namespace braid
