#pragma once

#include <string>

#include "runtime/formats/block_reader.h"

namespace braid {

// Decompresses every member of a gzip stream, and verifies its CRC and length. `name` is for error messages.
BlockReader decode_gzip(std::string name, BlockReader compressed);

}  // namespace braid
