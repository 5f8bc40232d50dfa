#include "coordinator/planner/csv_options.h"

#include <absl/strings/ascii.h>

#include <format>

#include "coordinator/config/expressions.h"
#include "proto/batch/values.h"
#include "runtime/formats/csv/cell_parser.h"
#include "runtime/formats/transcoder.h"

namespace braid {
namespace {

// Reports a UsageError of `check` at `setting`.
void check_at(const ConfigNode& setting, const std::function<void()>& check) try {
  check();
} catch (const UsageError& error) {
  setting.throw_invalid_setting(error.what());
}

std::string read_separator(const ConfigNode& separator) {
  if (separator.is_automatic()) return "";
  if (separator.is_keyword("tab") || separator.is_keyword("\\t")) return "\t";
  if (separator.is_keyword("space")) return " ";
  const std::string& text = separator.get_text();
  if (text.size() != 1 || absl::ascii_isalnum(text[0]) || std::string_view("\"\r\n").contains(text[0])) {
    separator.throw_invalid_value("tab, space, or one ASCII character other than a letter, a digit or a double quote");
  }
  return text;
}

// One format for all columns of timestamp and date, or a map from column to format.
void read_time_formats(const ConfigNode& formats, const Schema& schema, CsvOptions& options) {
  if (formats.kind == ConfigNode::Kind::map) {
    for (const ConfigNode& entry : formats.get_entries()) {
      const ColumnInfo& column = find_column(entry.key, entry, schema);
      if (!is_calendar_time(column.value))
        entry.throw_invalid_key(std::format("{} is neither a timestamp nor a date", column.name));
      options.time_formats[column.name] = entry.get_text();
    }
  } else if (formats.is_set()) {
    for (const ColumnInfo& column : get_named_columns(schema)) {
      if (is_calendar_time(column.value)) options.time_formats[column.name] = formats.get_text();
    }
    if (options.time_formats.empty())
      formats.throw_invalid_key(std::format("{} has no column of timestamp or date", schema.name));
  }
}

}  // namespace

CsvOptions read_csv_options(const ConfigNode& stage, const Schema& schema) {
  for (const char* key : {"header", "header_names", "decimal_comma", "time_format", "time_zone"}) {
    if (stage[key].is_set() && !schema.declared)
      stage[key].throw_invalid_key(std::format("{} needs a declared schema", key));
  }
  CsvOptions options{.separator = read_separator(stage["separator"]),
                     .skip_lines = static_cast<uint32_t>(stage["skip_lines"].get_integer(0, 10'000, 0)),
                     .decimal_comma = stage["decimal_comma"].get_flag(false)};

  if (const ConfigNode encoding = stage["encoding"]; encoding.is_set()) {
    options.encoding = encoding.get_text();
    if (options.encoding.contains('/'))
      encoding.throw_invalid_value("the name of an encoding, with no suffix such as //IGNORE");
    check_at(encoding, [&] { transcode_to_utf8("", options.encoding, {}); });
  }

  const ConfigNode header_names = stage["header_names"];
  for (const ConfigNode& entry : header_names.get_entries()) {
    std::vector<std::string>& names = options.header_names[find_column(entry.key, entry, schema).name];
    for (const ConfigNode& name : entry.get_items()) names.push_back(name.is_set() ? name.get_text() : "");
    if (names.empty()) names.emplace_back();  // the unnamed field
  }
  const bool has_header = stage["header"].is_automatic() ? header_names.is_set() : stage["header"].get_flag(false);
  if (!has_header && header_names.is_set())
    header_names.throw_invalid_key("header_names needs a header; remove header: false");
  if (has_header || !stage["header"].is_automatic()) {
    options.header = has_header ? CsvOptions::Header::present : CsvOptions::Header::absent;
  }

  read_time_formats(stage["time_format"], schema, options);
  check_at(stage["time_format"], [&] { const csv::CellParser parser(schema, options); });
  if (stage["time_zone"].is_set()) options.time_zone = stage["time_zone"].get_text();
  check_at(stage["time_zone"], [&] { const csv::CellParser parser(schema, options); });
  return options;
}

}  // namespace braid
