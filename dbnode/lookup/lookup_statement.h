#pragma once

#include <span>
#include <string>
#include <vector>

#include "dbnode/lookup/fetched_column.h"
#include "dbnode/lookup/key_column.h"
#include "proto/multiarray.h"
#include "proto/plan/operator_plans.h"

namespace braid {

// The SQL statement of a lookup. The keys are sent as a derived table of parameters, which the server joins with the
// user's table, so that the server's collations and conversions determine the matches.
class LookupStatement {
 public:
  // Throws if the table is incompatible with `lookup`. `fetched` has one column for each entry of `lookup.fetched`.
  LookupStatement(const LookupDeclaration& lookup, const Schema& input, const Schema& fetched, Connection& connection);

  const std::vector<ColumnInfo>& get_keys() const { return keys_; }

  // Returns the fetched columns of the matching rows, sorted by value, for each row of `requests` in `selection`. No
  // key may be NULL. Throws StatementTooLarge if the keys do not fit in one statement, and ResultTooLarge if they have
  // more than `max_match_count` matches.
  std::vector<Multiarray> execute(Connection& connection, const Multiarray& requests,
                                  std::span<const uint32_t> selection, size_t max_match_count) const;

 private:
  std::string format_statement(size_t request_count, std::string_view placeholder, std::string_view index_hint) const;
  bool uses_index(Connection& connection, const std::string& index) const;
  void check_indexes(Connection& connection, const TableDescription& table, bool is_required);
  bool has_values_as_long_as(Connection& connection, std::span<const std::string> key) const;

  const Schema& fetched_;
  std::vector<ColumnInfo> keys_;
  std::vector<KeyColumn> key_columns_;
  std::vector<FetchedColumn> fetched_columns_;
  std::string table_;
  std::string select_list_;
  std::string join_operator_ = "STRAIGHT_JOIN";
  std::string condition_;
};

}  // namespace braid
