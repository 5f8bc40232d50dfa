#pragma once

#include <span>
#include <string>
#include <vector>

#include "proto/plan/csv_options.h"
#include "proto/schema.h"
#include "runtime/formats/csv/cells.h"

namespace braid::csv {

// For each field of a schema, the indexes of the cells that make its value.
using CellIndexes = std::vector<std::vector<size_t>>;

// Finds a schema's fields among the cells of a header. A name matches exactly if it can; else without regard to case
// and spacing; else without its punctuation; else without a unit in brackets.
class HeaderMatcher {
 public:
  struct Match {
    bool is_complete() const { return missing_name.empty(); }

    CellIndexes cell_indexes;
    size_t matched_count = 0;
    std::string missing_name;  // the first that no cell has
    std::string conflict;      // why a name has no single cell of its own, if so
  };

  HeaderMatcher(const Schema& schema, const CsvOptions& options);

  Match match(std::span<const Cell> cells) const;
  // Whether all columns are text, so that a header would also be a valid row.
  bool is_all_text() const { return is_all_text_; }
  // A fast test that holds for some cell of every header, and for few others.
  bool may_be_header_cell(std::string_view text) const;

 private:
  struct Name {
    size_t field_index;
    std::string text;
    bool is_configured;
  };

  size_t field_count_;
  bool is_all_text_;
  std::vector<Name> names_;
};

}  // namespace braid::csv
