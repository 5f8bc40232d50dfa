#pragma once

#include <functional>
#include <string_view>

namespace braid {

// Blocks until the next bytes of a stream are read; they stay valid until the next call. Returns an empty view at the
// end, and throws if the stream cannot be read.
using BlockReader = std::function<std::string_view()>;

// Small enough that a block is still in the processor's cache when it is parsed.
constexpr size_t input_block_bytes = 256 << 10;

}  // namespace braid
