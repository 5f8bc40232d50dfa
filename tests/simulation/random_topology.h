#pragma once

#include <cstdint>
#include <string>

#include "proto/catalog.h"

namespace braid::test {

// A chain of every kind of stage, and out-of-order input rows for it. The results depend only on `query_seed`.
// `layout_seed` selects the node counts, the batch size and the credit; 0 selects single nodes and one batch.
std::string make_random_topology(uint64_t query_seed, uint64_t layout_seed);
std::string make_random_rows(uint64_t query_seed);
// Returns the topology's map functions, whose output depends on the order of all the rows of a key, and a route that
// ignores keys.
const Catalog& get_order_sensitive_catalog();

}  // namespace braid::test
