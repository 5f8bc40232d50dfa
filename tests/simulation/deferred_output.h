#pragma once

#include "proto/catalog.h"

namespace braid::test {

// Returns a copy of `catalog` whose map functions leave all their output pending, and then emit `part_row_count` rows
// of each output at a time. So even a small batch is streamed. The functions are guarded as a plug-in's are.
Catalog defer_map_output(const Catalog& catalog, size_t part_row_count);

}  // namespace braid::test
