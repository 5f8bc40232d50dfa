#include "dbnode/lookup/lookup_statement.h"

#include <algorithm>
#include <format>
#include <numeric>

#include "dbnode/lookup/lookup_pool.h"
#include "proto/batch/values.h"
#include "proto/detail/format_text.h"

namespace braid {
namespace {

constexpr int unknown_index_code = 1176;

// Oracle's server silently truncates a parameter in a derived table to 65,535 bytes, unless its type is wider.
std::string format_placeholder(std::span<const std::string> parameters) {
  const size_t max_bytes = std::ranges::max_element(parameters, {}, &std::string::size)->size();
  if (max_bytes <= UINT16_MAX) return "?";
  return std::format("COALESCE(CAST(? AS BINARY), CAST(NULL AS BINARY({})))", max_bytes);
}

Multiarray sort_by_value(const Multiarray& rows) {
  std::vector<uint32_t> order(rows.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, [&](uint32_t a, uint32_t b) {
    return std::is_lt(compare_rows(rows, get_named_columns(rows.schema()), a, b));
  });
  Multiarray sorted(rows.schema());
  sorted.append(rows, order);
  return sorted;
}

}  // namespace

LookupStatement::LookupStatement(const LookupDeclaration& lookup, const Schema& input, const Schema& fetched,
                                 Connection& connection)
    : fetched_(fetched) {
  const TableDescription table(connection, lookup.table);
  table_ = table.get_quoted_name();
  std::vector<std::string> conditions;
  for (const LookupKey& lookup_key : lookup.keys) {
    keys_.push_back(get_column(input, lookup_key.column));
    key_columns_.emplace_back(keys_.back(), table.get_column(lookup_key.table_column), table_);
    conditions.push_back(key_columns_.back().format_condition(std::format("k.k{}", conditions.size())));
  }
  condition_ = std::format("{}", join_text(conditions, " AND "));
  for (size_t i = 0; i < lookup.fetched.size(); ++i) {
    fetched_columns_.emplace_back(table.get_column(lookup.fetched[i]), fetched.columns[i], table_);
    select_list_ += ", " + fetched_columns_.back().format_expression();
  }
  check_indexes(connection, table, lookup.needs_index);
}

std::string LookupStatement::format_statement(size_t request_count, std::string_view placeholder,
                                              std::string_view index_hint) const {
  const std::string parameter = std::format(", CAST({} AS BINARY)", placeholder);
  std::string statement = std::format("SELECT k.n{} FROM (SELECT 0 AS n", select_list_);
  for (size_t key = 0; key < keys_.size(); ++key) statement += std::format("{} AS k{}", parameter, key);
  for (size_t request = 1; request < request_count; ++request) {
    statement += std::format(" UNION ALL SELECT {}", request);
    for (size_t key = 0; key < keys_.size(); ++key) statement += parameter;
  }
  return statement + std::format(") AS k {} {} AS t{} ON {}", join_operator_, table_, index_hint, condition_);
}

// Checks the query plan with EXPLAIN. `index` is forced, so that the result does not depend on the size of the table.
bool LookupStatement::uses_index(Connection& connection, const std::string& index) const try {
  const std::string statement = format_statement(2, "'1'", std::format(" FORCE INDEX ({})", quote_name(index)));
  return std::ranges::all_of(connection.select_records("EXPLAIN FORMAT=TRADITIONAL " + statement),
                             [](const Connection::Record& step) {
                               const std::string& access = step.at("type");
                               // A table of at most one row is `system`, or has no step.
                               return step.at("table") != "t" || access.contains("ref") || access == "system";
                             });
} catch (const SqlError& error) {
  if (error.code != unknown_index_code) throw;
  return false;  // the index is ignored or invisible
}

void LookupStatement::check_indexes(Connection& connection, const TableDescription& table, bool is_required) {
  std::vector<std::string> key_names;
  for (const KeyColumn& key : key_columns_) key_names.push_back(key.get_table_column().name);
  std::vector<std::string> unused_indexes;
  for (const auto& [name, first_column] : table.get_indexes()) {
    if (!std::ranges::contains(key_names, first_column)) continue;
    if (uses_index(connection, name)) return;
    unused_indexes.push_back(quote_name(name));
  }
  join_operator_ = "JOIN";
  if (!is_required) return;
  const std::string cause = unused_indexes.empty()
                                ? std::format("no index of {} begins with {}", table_, join_text(key_names, " or "))
                                : std::format("the server will not use the index {} of {} for this key",
                                              join_text(unused_indexes, " or "), table_);
  throw Error("{}, so each lookup would read the whole table; add a visible B-tree index, or set index: optional",
              cause);
}

// Whether a row has values that are long enough to equal the parts of `key`. A character takes up to four bytes.
bool LookupStatement::has_values_as_long_as(Connection& connection, std::span<const std::string> key) const {
  std::vector<std::string> conditions;
  for (size_t i = 0; i < key.size(); ++i) {
    conditions.push_back(std::format("LENGTH({}) >= {}", quote_name(key_columns_[i].get_table_column().name),
                                     (key[i].find_last_not_of(' ') + 1) / 4));
  }
  return !connection
              .select_one(std::format("SELECT 1 FROM {} WHERE {} LIMIT 1", table_, join_text(conditions, " AND ")))
              .empty();
}

std::vector<Multiarray> LookupStatement::execute(Connection& connection, const Multiarray& requests,
                                                 std::span<const uint32_t> selection, size_t max_match_count) const {
  std::vector<std::string> encoded_keys;
  std::vector<size_t> sent_indexes;  // indexes in `selection` of the keys that can match
  for (size_t i = 0; i < selection.size(); ++i) {
    for (const KeyColumn& key : key_columns_) {
      if (std::optional<std::string> text = key.encode(requests, selection[i]))
        encoded_keys.push_back(std::move(*text));
    }
    if (encoded_keys.size() == (sent_indexes.size() + 1) * keys_.size()) sent_indexes.push_back(i);
    encoded_keys.resize(sent_indexes.size() * keys_.size());
  }
  std::vector<Multiarray> matches(selection.size(), Multiarray(fetched_));
  if (sent_indexes.empty()) return matches;
  try {
    const std::vector<SqlValue> parameters(encoded_keys.begin(), encoded_keys.end());
    // The client library buffers the whole result, so the server must limit it.
    const std::string statement =
        std::format("{} LIMIT {}", format_statement(sent_indexes.size(), format_placeholder(encoded_keys), ""),
                    max_match_count + 1);
    size_t match_count = 0;
    connection.select(statement, parameters, [&](const SqlRow& row) {
      if (++match_count > max_match_count) throw ResultTooLarge();
      Multiarray& rows = matches[sent_indexes.at(row.integer(0))];
      rows.resize(rows.size() + 1);
      for (size_t i = 0; i < fetched_columns_.size(); ++i) fetched_columns_[i].decode(row, i + 1, rows);
    });
  } catch (const StatementTooLarge&) {
    // A single key that cannot be sent matches nothing, unless the table has values as long.
    if (sent_indexes.size() > 1 || has_values_as_long_as(connection, encoded_keys)) throw;
  }
  for (Multiarray& rows : matches) {
    if (rows.size() > 1) rows = sort_by_value(rows);
  }
  return matches;
}

}  // namespace braid
