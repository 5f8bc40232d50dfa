#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace braid::lr {

// Call before `memory` is first used. With ordinary pages, nearly every lookup in a large table would miss the TLB.
inline void prefer_huge_pages(const void* memory, size_t bytes) {
  constexpr uintptr_t huge_page = 2 << 20;
  const auto address = reinterpret_cast<uintptr_t>(memory);
  const uintptr_t first = address / huge_page * huge_page;
  // A page becomes huge only if advised before its first access, so the advice extends to the end of the heap.
  const uintptr_t end = std::max(address + bytes, reinterpret_cast<uintptr_t>(sbrk(0)));
  madvise(reinterpret_cast<void*>(first), end - first, MADV_HUGEPAGE);  // NOLINT(performance-no-int-to-ptr)
}

}  // namespace braid::lr
