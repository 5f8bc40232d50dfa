#include "runtime/connectors/file/skipped_line_log.h"

#include <array>
#include <utility>

#include "runtime/logging/log.h"

namespace braid {

void SkippedLineLog::add(const std::string& file, const SkippedLines& lines) {
  using enum SkippedLines::Kind;
  const std::string_view text = std::string_view(lines.text).substr(0, 1000);
  if (lines.kind == truncated) {
    log::warn("{} ended within a line, which is left out: {:?}", file, text);
  } else if (lines.kind == blank) {
    log::info("{}: skipped {} blank line{}", file, lines.count, lines.count == 1 ? "" : "s");
  } else {
    log::info("{}:{}: skipped a {}: {:?}", file, lines.line, lines.kind == title ? "title" : "repeated header", text);
  }
  constexpr std::array counter_names{"title_lines", "repeated_header_lines", "blank_lines", "cut_lines"};
  const std::scoped_lock lock(mutex_);
  counters_[counter_names[std::to_underlying(lines.kind)]] += lines.count;
}

Counters SkippedLineLog::get_counters() const {
  const std::scoped_lock lock(mutex_);
  return counters_;
}

}  // namespace braid
