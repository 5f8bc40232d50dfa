#include <simdjson.h>

#include "runtime/text/utf8.h"

namespace braid {

bool validate_utf8(std::string_view text) { return simdjson::validate_utf8(text); }

}  // namespace braid
