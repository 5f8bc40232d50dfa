#pragma once

#include <cstdint>
#include <string>
#include <vector>

// Human-readable numbers and tables.
namespace braid {

// 1,234,567
std::string format_thousands(uint64_t number);
// Three significant digits: 987, 12.3k, 1.23M.
std::string format_abbreviated(double number);
// The same with a unit: 12.3MB.
std::string format_byte_size(double bytes);

// Prepends `prefix` to each row of the CSV text `lines`.
std::string prefix_rows(std::string_view prefix, std::string_view lines);

// Joins `words` with spaces, quoted for a POSIX shell.
std::string shell_quote(const std::vector<std::string>& words);

using TableRow = std::vector<std::string>;
// A line for each row. `alignments` has `<` or `>` for each column.
std::vector<std::string> format_table_lines(const std::vector<TableRow>& rows, std::string_view alignments);
std::string table(const std::vector<TableRow>& rows, std::string_view alignments);

}  // namespace braid
