#pragma once

#include <string>

#include "runtime/formats/block_reader.h"

namespace braid {

// Converts text in `encoding` to UTF-8. Throws a UsageError if iconv does not know `encoding`. `name` is for error
// messages.
BlockReader transcode_to_utf8(std::string name, const std::string& encoding, BlockReader input);

}  // namespace braid
