#pragma once

#include <functional>
#include <map>
#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include "proto/error.h"
#include "proto/plan/database_plan.h"
#include "proto/sql.h"

namespace sql {
class Connection;
class PreparedStatement;
class ResultSet;
}  // namespace sql

namespace braid {

// The server is unreachable, overloaded or too slow. A retry on a new connection may succeed.
class TransientDatabaseError : public Error {
 public:
  using Error::Error;
};

// An error from the server or the client library that a retry would repeat.
class SqlError : public Error {
 public:
  SqlError(int error_code, std::string_view message) : Error("{}", message), code(error_code) {}

  int code;
};

// A statement exceeds the server's max_allowed_packet. Nothing was sent, so the connection is still usable.
class StatementTooLarge : public Error {
 public:
  using Error::Error;
};

// A connection through Connector/C++ that sets every session variable Braid relies on, regardless of the server's
// global values. Unusable after a TransientDatabaseError.
class Connection : public Sql {
 public:
  using Record = std::map<std::string, std::string>;  // by column name; NULL is empty

  // An upper bound on the protocol's bytes for a packet, and for each parameter besides its text.
  static constexpr size_t packet_overhead_bytes = 32;
  static constexpr size_t parameter_overhead_bytes = 12;

  // A statement that gets no reply for `timeout_seconds` throws TransientDatabaseError. If `statement_timeout_ms` is
  // not 0, the server cancels a statement after that time, and the client waits at least as long.
  Connection(const ServerPlan& server, int timeout_seconds, int64_t statement_timeout_ms = 0);
  ~Connection() override;

  void execute(const std::string& statement, std::span<const SqlValue> parameters = {}) override;
  void select(const std::string& statement, const RowVisitor& visit) override;
  void select(const std::string& statement, std::span<const SqlValue> parameters, const RowVisitor& visit);
  // Streams a result that is too large for memory. May throw after some rows were visited.
  void scan(const std::string& statement, const RowVisitor& visit);
  // The last column of the last row; empty if there is none.
  std::string select_one(const std::string& statement);
  // For results whose column order depends on the server.
  std::vector<Record> select_records(const std::string& statement);

  size_t get_max_packet_bytes() const { return max_packet_bytes_; }

 private:
  void check_size(const std::string& statement, std::span<const SqlValue> parameters = {}) const;
  void query(const std::string& statement, bool buffered, const std::function<void(const sql::ResultSet&)>& visit);
  [[noreturn]] void throw_error(int code, std::string_view message) const;
  template <class Call>
  void translate_errors(Call call) const;

  std::string address_;
  std::unique_ptr<sql::Connection> connection_;
  size_t max_packet_bytes_ = SIZE_MAX;
  std::string prepared_text_;
  std::unique_ptr<sql::PreparedStatement> prepared_;
};

// For loads and checks, whose statements may be long.
constexpr int long_timeout_seconds = 3600;

// Retries `attempt` after each TransientDatabaseError. Throws once the server has been unavailable for
// `retry_timeout_ms`, or `stop` is requested. `timeout_seconds` is short enough to allow several attempts.
// `database_name` is the database's key in the topology, for the error message.
void retry_with_backoff(std::string_view database_name, int64_t retry_timeout_ms,
                        const std::function<void(int timeout_seconds)>& attempt, const std::stop_token& stop = {});

std::string quote_name(std::string_view name);

}  // namespace braid
