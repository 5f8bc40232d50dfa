#pragma once

#include <cstddef>
#include <cstdint>

namespace braid {

// Returns the first index in [`first`, `end`) for which `predicate` holds, or `end`. Each block is tested with no early
// exit, so that compilers vectorise the loop.
template <class Predicate>
size_t find_first_index(size_t first, size_t end, Predicate predicate) {
  constexpr size_t block_size = 32;
  for (; first + block_size <= end; first += block_size) {
    uint32_t any = 0;
    for (size_t i = 0; i < block_size; ++i) any |= predicate(first + i);
    if (any != 0) break;
  }
  while (first < end && !predicate(first)) ++first;
  return first;
}

}  // namespace braid
