#pragma once

#include <cstdint>
#include <vector>

#include "proto/multiarray.h"

namespace braid {

struct Routing {
  std::vector<uint32_t> keys;       // one for each row
  std::vector<uint32_t> broadcast;  // the rows that go to every partition, in ascending order
};

// Partition p holds, in input order, the broadcast rows and the rows whose key is p modulo `partition_count`.
std::vector<Multiarray> partition(const Multiarray& rows, const Routing& routing, size_t partition_count,
                                  const Allocator& allocate = Bytes::allocate);

}  // namespace braid
