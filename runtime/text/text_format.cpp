#include "runtime/text/text_format.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>

#include <algorithm>
#include <format>

#include "proto/detail/format_text.h"

namespace braid {

std::string format_thousands(uint64_t number) {
  return number < 1000 ? std::to_string(number)
                       : std::format("{},{:03}", format_thousands(number / 1000), number % 1000);
}

std::string format_abbreviated(double number) {
  if (number < 999.5) return std::format("{:.0f}", number);
  const char* prefix = "kMGTPE";
  for (number /= 1000; number >= 999.5 && prefix[1] != '\0'; number /= 1000) ++prefix;
  return std::format("{:.{}f}{}", number, number < 9.995 ? 2 : number < 99.95 ? 1 : 0, *prefix);
}

std::string format_byte_size(double bytes) { return format_abbreviated(bytes) + "B"; }

std::string prefix_rows(std::string_view prefix, std::string_view lines) {
  std::string text;
  bool at_line_start = true;
  bool quoted = false;
  for (const char character : lines) {
    if (at_line_start) text += prefix;
    text += character;
    quoted ^= character == '"';
    at_line_start = character == '\n' && !quoted;
  }
  return text;
}

std::string shell_quote(const std::vector<std::string>& words) {
  const auto is_shell_safe = [](char character) {
    return absl::ascii_isalnum(character) || std::string_view("_-+./:,=@").find(character) != std::string_view::npos;
  };
  std::vector<std::string> quoted = words;
  for (std::string& word : quoted) {
    if (!word.empty() && std::ranges::all_of(word, is_shell_safe)) continue;
    word = std::format("'{}'", absl::StrReplaceAll(word, {{"'", "'\\''"}}));
  }
  return join_text(quoted, " ");
}

std::vector<std::string> format_table_lines(const std::vector<TableRow>& rows, std::string_view alignments) {
  std::vector<size_t> widths(alignments.size());
  for (const TableRow& row : rows) {
    for (size_t column = 0; column < row.size(); ++column)
      widths[column] = std::max(widths[column], row[column].size());
  }
  std::vector<std::string> lines;
  for (const TableRow& row : rows) {
    std::string& line = lines.emplace_back();
    for (size_t column = 0; column < row.size(); ++column) {
      line += alignments[column] == '<' ? std::format("{:<{}}  ", row[column], widths[column])
                                        : std::format("{:>{}}  ", row[column], widths[column]);
    }
    absl::StripTrailingAsciiWhitespace(&line);
  }
  return lines;
}

std::string table(const std::vector<TableRow>& rows, std::string_view alignments) {
  return std::format("{}\n", join_text(format_table_lines(rows, alignments), "\n"));
}

}  // namespace braid
