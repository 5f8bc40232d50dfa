#pragma once

#include "proto/catalog.h"

namespace braid::lr {

// The functions that split the input by expressway, run the roads, and add up their balances.
void add_traffic_functions(Catalog& catalog);

}  // namespace braid::lr
