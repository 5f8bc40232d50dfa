#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "runtime/formats/csv/header_matcher.h"

namespace braid::csv {

// The layout of the rows in one file.
struct Dialect {
  // Returns the dialect of a file whose cells are the fields of `schema`, in order.
  static Dialect make_positional(const Schema& schema, char separator);
  // Returns the dialect of a file whose header has `cells`.
  static Dialect make_from_header(const Schema& schema, char separator, std::span<const Cell> cells,
                                  CellIndexes indexes);

  char separator = ',';
  CellIndexes cell_indexes;
  // The cells of a full row, without spare separators. Under a declared schema's header, some may be ignored.
  size_t cell_count = 0;
  size_t min_cell_count = 0;      // the rest are of optional columns
  size_t header_cell_count = 0;   // with unnamed cells at its end; 0 without a header
  bool is_header_quoted = false;  // whether the header's first cell is quoted
  std::string header;             // the header's text
};

// Returns the most frequent of comma, semicolon, tab and bar outside quotes. Text or decimal commas may contain the
// others.
char find_most_frequent_separator(std::string_view line);

// The digits of an integer such as 7, -07, +7 or 7.0, within `field`; nullopt if `field` is not an integer.
std::optional<std::string_view> find_integer_digits(std::string_view field);

}  // namespace braid::csv
