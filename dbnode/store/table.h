#pragma once

#include <functional>
#include <string>
#include <vector>

#include "dbnode/mysql/connection.h"
#include "proto/digest.h"

namespace braid {

// Inserts rows with multi-row statements, and computes their digest.
class TableInserter : public TableWriter {
 public:
  // `table` is quoted. `before_statement` may throw to abort the load.
  TableInserter(Connection& connection, std::string table, std::function<void()> before_statement);

  void add(std::initializer_list<SqlValue> row) override;
  Digest finish();

 private:
  bool has_capacity_for(std::initializer_list<SqlValue> row) const;
  void flush();

  Connection& connection_;
  std::string table_;
  std::function<void()> before_statement_;
  size_t row_count_ = 0;
  std::vector<SqlValue> values_;  // only the sizes of byte values are valid; their data is in `bytes_`, in order
  std::string bytes_;
  Digest digest_;
};

// Scans `table`. The result equals TableInserter's digest if no row was changed, lost or added.
Digest compute_table_digest(Connection& connection, const std::string& table);

}  // namespace braid
