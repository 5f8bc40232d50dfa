#pragma once

#include <cstring>

#include "linearroad/schemas/schemas.h"
#include "proto/multiarray.h"

namespace braid::lr {

// Calls `visitor(row)` for each event of a rare type, skipping the others at the speed of memchr.
template <class Visitor>
void for_each_event(const Multiarray& rows, uint8_t type, Visitor visitor) {
  const std::span types = rows[events::type];
  for (size_t row = 0; row < types.size(); ++row) {
    const void* found = std::memchr(&types[row], type, types.size() - row);
    if (found == nullptr) return;
    row = static_cast<const uint8_t*>(found) - types.data();
    visitor(row);
  }
}

}  // namespace braid::lr
