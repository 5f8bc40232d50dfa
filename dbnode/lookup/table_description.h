#pragma once

#include <string>
#include <vector>

#include "dbnode/mysql/connection.h"

namespace braid {

// A column of a user's table.
struct TableColumn {
  enum class Family : uint8_t {
    exact,
    real,
    date,
    time,
    text,    // characters with a collation
    utf8,    // bytes that the stream represents as text
    hex,     // bytes that the stream represents in hexadecimal
    parsed,  // a type that the server parses from text: TIME, UUID, INET4 or INET6
    other,
  };

  // `sql_type` is as SHOW COLUMNS prints it.
  TableColumn(std::string column_name, std::string sql_type, std::string column_collation);

  bool is_number() const { return family == Family::exact || family == Family::real; }
  bool is_time() const { return family == Family::date || family == Family::time; }

  std::string name;
  std::string type;       // such as "bigint(20) unsigned"
  std::string base_type;  // such as "bigint"
  std::string collation;  // empty unless the column holds characters
  Family family = Family::other;
  size_t length = 0;   // the first argument of the type, or the capacity of a TEXT or BLOB
  unsigned scale = 0;  // of a DECIMAL
};

// A table's columns and indexes, as visible to an account with only the SELECT privilege.
class TableDescription {
 public:
  struct Index {
    std::string name;
    std::string first_column;
  };

  // `table` is NAME or DATABASE.NAME. Throws if the table does not exist.
  TableDescription(Connection& connection, const std::string& table);

  const std::string& get_quoted_name() const { return quoted_name_; }
  // Includes indexes that the server does not use.
  const std::vector<Index>& get_indexes() const { return indexes_; }
  // `name` is a column in any case, or hex(COLUMN) or utf8(COLUMN) for a column of bytes. Throws if there is none.
  TableColumn get_column(const std::string& name) const;

 private:
  std::string quoted_name_;
  std::vector<TableColumn> columns_;
  std::vector<Index> indexes_;
};

}  // namespace braid
