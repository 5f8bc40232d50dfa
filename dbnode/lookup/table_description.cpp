#include "dbnode/lookup/table_description.h"

#include <absl/strings/match.h>

#include <cstdio>
#include <map>

#include "proto/detail/format_text.h"

namespace braid {
namespace {

TableColumn::Family get_family(const std::string& base_type, bool has_collation) {
  using enum TableColumn::Family;
  static const std::map<std::string, TableColumn::Family> families{
      {"tinyint", exact}, {"smallint", exact}, {"mediumint", exact}, {"int", exact},      {"bigint", exact},
      {"year", exact},    {"decimal", exact},  {"bit", exact},       {"float", real},     {"double", real},
      {"date", date},     {"datetime", time},  {"timestamp", time},  {"varbinary", utf8}, {"binary", hex},
      {"tinyblob", hex},  {"blob", hex},       {"mediumblob", hex},  {"longblob", hex},   {"time", parsed},
      {"uuid", parsed},   {"inet4", parsed},   {"inet6", parsed}};
  const auto found = families.find(base_type);
  if (found != families.end()) return found->second;
  return has_collation ? text : other;
}

}  // namespace

TableColumn::TableColumn(std::string column_name, std::string sql_type, std::string column_collation)
    : name(std::move(column_name)),
      type(std::move(sql_type)),
      base_type(type.substr(0, type.find_first_of("( "))),
      collation(std::move(column_collation)),
      family(get_family(base_type, !collation.empty())) {
  if (base_type.ends_with("text") || base_type.ends_with("blob")) {
    const int length_bits = type.starts_with("tiny")     ? 8
                            : type.starts_with("medium") ? 24
                            : type.starts_with("long")   ? 32
                                                         : 16;
    length = size_t{1} << length_bits;
  } else if (base_type == "enum" || base_type == "set") {
    length = type.size();  // an upper bound, since the type lists every member
  } else {
    std::sscanf(type.c_str() + base_type.size(), "(%zu,%u", &length, &scale);
  }
}

TableDescription::TableDescription(Connection& connection, const std::string& table) {
  const size_t dot = table.find('.');
  quoted_name_ = dot == std::string::npos ? quote_name(table)
                                          : quote_name(table.substr(0, dot)) + '.' + quote_name(table.substr(dot + 1));
  for (const Connection::Record& row : connection.select_records("SHOW FULL COLUMNS FROM " + quoted_name_)) {
    columns_.emplace_back(row.at("Field"), row.at("Type"), row.at("Collation"));
  }
  for (const Connection::Record& row : connection.select_records("SHOW INDEX FROM " + quoted_name_)) {
    if (row.at("Seq_in_index") == "1") indexes_.push_back({row.at("Key_name"), row.at("Column_name")});
  }
}

TableColumn TableDescription::get_column(const std::string& name) const {
  using enum TableColumn::Family;
  std::vector<std::string> names;
  for (const TableColumn& column : columns_) {
    if (absl::EqualsIgnoreCase(column.name, name)) return column;
    names.push_back(column.name);
  }
  for (const auto& [prefix, family] : {std::pair<std::string, TableColumn::Family>("hex(", hex), {"utf8(", utf8}}) {
    if (!absl::StartsWithIgnoreCase(name, prefix) || !name.ends_with(')')) continue;
    TableColumn bytes = get_column(name.substr(prefix.size(), name.size() - prefix.size() - 1));
    if (bytes.family != hex && bytes.family != utf8) {
      throw Error("{} needs a BINARY, VARBINARY or BLOB column, but {} of {} is {}", name, bytes.name, quoted_name_,
                  bytes.type);
    }
    bytes.family = family;
    return bytes;
  }
  throw Error("the table {} has no column \"{}\"; it has {}", quoted_name_, name, join_text(names, ", "));
}

}  // namespace braid
