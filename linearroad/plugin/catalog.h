#pragma once

#include "proto/catalog.h"

namespace braid::lr {

// Adds everything whose name begins with `lr.`.
void add_functions(Catalog& catalog);

}  // namespace braid::lr
