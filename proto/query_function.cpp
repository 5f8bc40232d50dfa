#include "proto/query_function.h"

#include "proto/detail/format_text.h"
#include "proto/error.h"

namespace braid {

const Layout& QueryFunction::layout(std::string_view layout_name) const {
  std::vector<std::string_view> names;
  for (const Layout& candidate : layouts) {
    if (candidate.name == layout_name) return candidate;
    names.push_back(candidate.name);
  }
  throw UsageError("{} has no layout \"{}\"; it has {}", name, layout_name, join_text(names, ", "));
}

}  // namespace braid
