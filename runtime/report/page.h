#pragma once

#include <string>

namespace braid {

// Returns a self-contained HTML document: `page`, which CMake's braid_page generated, with `json` as its data.
std::string render_page(const char* page, const std::string& json);

}  // namespace braid
