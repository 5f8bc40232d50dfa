#pragma once

#include <string>
#include <string_view>

namespace braid {

// Returns a topology or hosts file as UTF-8 without a byte order mark, with every line ending in LF. Throws a
// UsageError if the file is unreadable or too large, or has a control character.
std::string read_config_text(const std::string& path);

// Returns PATH:LINE:COLUMN for the byte at `offset` of `text`.
std::string format_source_location(const std::string& path, std::string_view text, size_t offset);

}  // namespace braid
