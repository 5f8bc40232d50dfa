#include "runtime/replay/strides.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>

#include <algorithm>

#include "proto/error.h"
#include "runtime/connectors/file/open_rows.h"

namespace braid {

std::optional<Strides> parse_strides(const std::string& text) {
  Strides strides;
  for (const absl::string_view item : absl::StrSplit(text, ',', absl::SkipWhitespace())) {
    const std::pair<std::string, std::string> parts = absl::StrSplit(item, absl::MaxSplits(absl::ByAnyChar(":="), 1));
    const std::string field(absl::StripAsciiWhitespace(parts.first));
    int64_t stride = 0;
    if (!absl::SimpleAtoi(parts.second, &stride) || stride < 1 || !strides.emplace(field, stride).second) {
      return std::nullopt;
    }
  }
  return strides;
}

Strides get_unit_strides(const Sources& sources) {
  Strides strides;
  for (const auto& [path, schema] : sources) {
    for (const Form& form : schema->forms) {
      for (const Field& field : form) {
        if (field.multiplied) strides[field.name] = 1;
      }
    }
  }
  return strides;
}

Multiplication fill_missing_strides(Multiplication multiplication, const Sources& sources, const ReaderPlan* reader) {
  if (multiplication.copies == 1) return multiplication;
  Strides found = get_unit_strides(sources);
  if (!std::ranges::all_of(found, [&](const auto& field) { return multiplication.strides.contains(field.first); })) {
    for (const auto& [path, schema] : sources) {
      if (!is_replayable_input(path)) throw UsageError("{} can be read only once, so its strides must be stated", path);
    }
    for (const auto& [path, schema] : sources) {
      const bool is_input = reader != nullptr && schema->name == reader->schema;
      widen_strides(path, *schema, found, is_input ? get_silent_read_options(*reader) : ReadOptions());
    }
    multiplication.strides.merge(found);
  }
  for (const auto& [path, schema] : sources) verify_multiplication(*schema, multiplication);
  return multiplication;
}

}  // namespace braid
