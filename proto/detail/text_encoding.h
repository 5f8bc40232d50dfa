#pragma once

#include <cstdint>

namespace braid {

// Whether a text column's `value` refers to its multiarray's string heap. Any other text is stored inline, and so has
// the same value in every multiarray.
constexpr bool is_long_text(int64_t value) { return value < 0; }

}  // namespace braid
