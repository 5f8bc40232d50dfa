#include "runtime/report/page.h"

#include <absl/strings/str_replace.h>

namespace braid {

std::string render_page(const char* page, const std::string& json) {
  // JSON has `<` only in strings, where escaping it keeps user input from closing the script element.
  return absl::StrReplaceAll(page, {{"PAGE_DATA", absl::StrReplaceAll(json, {{"<", "\\u003c"}})}});
}

}  // namespace braid
