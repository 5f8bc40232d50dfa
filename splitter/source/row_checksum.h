#pragma once

#include <cstdint>

#include "proto/multiarray.h"

namespace braid {

// The checksum in one version of the input journal. `compute` depends only on the values of `rows` and their order.
struct RowChecksum {
  uint64_t (*compute)(const Multiarray& rows);
  bool (*matches)(const Multiarray& rows, uint64_t expected);
};

// XXH3 of the packed multiarray, which includes the layout of its text heap.
extern const RowChecksum row_checksum_v1;
// The same for a schema without text. Otherwise XXH3 of each column's XXH3, with a long text replaced by its own XXH3.
extern const RowChecksum row_checksum_v2;

}  // namespace braid
