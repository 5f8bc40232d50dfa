#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <variant>

// MySQL as a plug-in sees it. The dbnode owns the connections.
namespace braid {

using SqlValue = std::variant<int64_t, std::string_view>;

// One row of a result. Columns count from 0.
class SqlRow {
 public:
  virtual ~SqlRow() = default;
  virtual size_t columns() const = 0;
  virtual bool is_null(size_t column) const = 0;
  virtual int64_t integer(size_t column) const = 0;
  virtual std::string bytes(size_t column) const = 0;
};

// One connection, for one thread. Every call blocks, and every failure throws.
class Sql {
 public:
  using RowVisitor = std::function<void(const SqlRow&)>;

  virtual ~Sql() = default;
  // Each `?` in `statement` is bound to the next of `parameters`.
  virtual void execute(const std::string& statement, std::span<const SqlValue> parameters = {}) = 0;
  // Rows are visited as they arrive, so `visit` must not use the connection.
  virtual void select(const std::string& statement, const RowVisitor& visit) = 0;
};

// Inserts into one table. `add` copies `row` and sends many rows per statement, so it may block or throw.
class TableWriter {
 public:
  virtual ~TableWriter() = default;
  virtual void add(std::initializer_list<SqlValue> row) = 0;
};

}  // namespace braid
