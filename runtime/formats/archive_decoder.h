#pragma once

#include <string>

#include "runtime/formats/block_reader.h"

namespace braid {

// Whether `start`, the first block of a file, is in a format that `decode_archive` reads.
bool is_archive(std::string_view start);

// Decompresses bzip2, xz, lz4, zstd or a ZIP archive of one file. Bytes after the last compressed member are an error.
// `name` is for error messages.
BlockReader decode_archive(std::string name, BlockReader input);

}  // namespace braid
