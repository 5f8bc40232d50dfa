#include "runtime/formats/csv/header_matcher.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>

#include <algorithm>
#include <array>
#include <format>
#include <map>

#include "runtime/formats/field_errors.h"
#include "runtime/text/utf8.h"

namespace braid::csv {
namespace {

// A name as it is compared, from the most exact form to the least.
using NameForms = std::array<std::string, 4>;

std::string remove_punctuation(std::string name) {
  std::erase_if(name, absl::ascii_ispunct);
  return name;
}

NameForms get_name_forms(std::string_view text) {
  // A byte-order mark begins the header of each file in a concatenation. The other is a no-break space.
  const std::string exact = absl::StrReplaceAll(std::string(trim_whitespace(text)),
                                                {{"\"\"", "\""}, {"\xef\xbb\xbf", ""}, {"\xc2\xa0", " "}});
  std::string folded = absl::AsciiStrToLower(convert_case(Case::lower, exact));
  std::erase_if(folded, [](char c) { return is_space(c) || c == '_' || c == '-'; });
  const bool has_unit = folded.ends_with(')') || folded.ends_with(']');
  const std::string without_unit = folded.substr(0, has_unit ? folded.find_first_of("([") : std::string::npos);
  return {exact, folded, remove_punctuation(folded), remove_punctuation(without_unit)};
}

// The cells that have `name` in the most exact form that any has.
std::vector<size_t> find_cells(const std::string& name, std::span<const NameForms> cells) {
  NameForms expected = get_name_forms(name);
  expected[3] = expected[2];  // a unit in the configured name must match
  std::vector<size_t> indexes;
  for (size_t form = 0; form < expected.size() && indexes.empty() && (form == 0 || !expected[form].empty()); ++form) {
    for (size_t i = 0; i < cells.size(); ++i) {
      if (cells[i][form] == expected[form]) indexes.push_back(i);
    }
  }
  return indexes;
}

}  // namespace

HeaderMatcher::HeaderMatcher(const Schema& schema, const CsvOptions& options)
    : field_count_(schema.forms.front().size()),
      is_all_text_(schema.declared &&
                   std::ranges::all_of(std::span(schema.columns).first(field_count_), &ColumnInfo::is_text)) {
  for (size_t i = 0; i < field_count_; ++i) {
    const std::string& own_name = schema.forms.front()[i].name;
    const auto configured = options.header_names.find(own_name);
    if (configured == options.header_names.end()) {
      names_.push_back({i, own_name, false});
    } else {
      for (const std::string& name : configured->second) names_.push_back({i, name, true});
    }
  }
}

HeaderMatcher::Match HeaderMatcher::match(std::span<const Cell> cells) const {
  std::vector<NameForms> forms;
  for (const Cell& cell : cells) forms.push_back(get_name_forms(cell.text));
  Match result{CellIndexes(field_count_)};
  std::map<size_t, const Name*> name_by_cell;
  for (const Name& name : names_) {
    const std::vector<size_t> indexes = find_cells(name.text, forms);
    if (indexes.empty()) {
      if (result.missing_name.empty()) result.missing_name = name.text.empty() ? "unnamed field" : name.text;
      continue;
    }
    ++result.matched_count;
    result.cell_indexes[name.field_index].push_back(indexes[0]);
    if (indexes.size() > 1) {
      result.conflict =
          std::format("the header has {} twice, as \"{}\" and \"{}\"", name.text,
                      escape_for_message(cells[indexes[0]].text), escape_for_message(cells[indexes[1]].text));
    } else if (!name.is_configured && !name_by_cell.emplace(indexes[0], &name).second) {
      result.conflict =
          std::format("the header's \"{}\" matches both {} and {}", escape_for_message(cells[indexes[0]].text),
                      name_by_cell[indexes[0]]->text, name.text);
    }
  }
  return result;
}

bool HeaderMatcher::may_be_header_cell(std::string_view text) const {
  auto next = text.begin();
  for (const char expected : names_.front().text) {
    if (!absl::ascii_isalnum(expected)) continue;
    next = std::find_if(next, text.end(), absl::ascii_isalnum);
    if (next == text.end() || absl::ascii_tolower(*next++) != absl::ascii_tolower(expected)) return false;
  }
  return true;
}

}  // namespace braid::csv
