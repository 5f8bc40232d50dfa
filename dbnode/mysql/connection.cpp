#include "dbnode/mysql/connection.h"

#include <absl/strings/str_replace.h>
#include <arpa/inet.h>
#include <cppconn/driver.h>
#include <cppconn/exception.h>
#include <cppconn/prepared_statement.h>
#include <cppconn/resultset.h>
#include <cppconn/resultset_metadata.h>

#include <algorithm>
#include <array>
#include <format>
#include <fstream>
#include <thread>

#include "proto/plan/server_settings.h"
#include "runtime/logging/log.h"
#include "runtime/os/clock.h"
#include "runtime/plugins/plugin_loader.h"

namespace braid {
namespace {

constexpr std::array transient_error_codes{
    1040, 1203, 1226, 1461,        // too many connections or prepared statements
    1041, 1135,                    // out of memory or threads
    1047, 3032,                    // a cluster node that is not ready, or offline mode
    1053, 1317, 1927, 3169, 4031,  // shutting down, or the statement or connection was killed
    1152, 1158, 1159, 1160, 1161,  // the server's side of the network failed
    1205, 1213,                    // a lock was not granted
    1412, 1615,                    // the table was altered during the statement
    1969, 3024,                    // the statement timed out
    2002, 2003, 2005,              // cannot connect
    2006, 2013, 2055,              // the connection was lost
};
constexpr int access_denied_code = 1045;
constexpr int tls_error_code = 2026;
// The largest that every server and the client library accept.
constexpr int64_t max_timeout_seconds = INT32_MAX / 1000;

// The client library has one code for every TLS error, so only `message` distinguishes a rejected server from a lost
// connection.
bool is_tls_rejection(std::string_view message) {
  return std::ranges::any_of(std::array{"certificate", "mismatch", "does not support"},
                             [&](const char* phrase) { return message.contains(phrase); });
}

class ResultRow : public SqlRow {
 public:
  explicit ResultRow(const sql::ResultSet& result) : result_(result) {}

  size_t columns() const override { return result_.getMetaData()->getColumnCount(); }
  bool is_null(size_t column) const override { return result_.isNull(column + 1); }
  int64_t integer(size_t column) const override { return result_.getInt64(column + 1); }
  std::string bytes(size_t column) const override { return std::move(*result_.getString(column + 1).operator->()); }

 private:
  const sql::ResultSet& result_;
};

void set_parameters(std::span<const SqlValue> parameters, sql::PreparedStatement& statement) {
  for (size_t i = 0; i < parameters.size(); ++i) {
    if (const auto* bytes = std::get_if<std::string_view>(&parameters[i])) {
      statement.setString(i + 1, sql::SQLString(bytes->data(), bytes->size()));
    } else {
      statement.setInt64(i + 1, std::get<int64_t>(parameters[i]));
    }
  }
}

bool requires_tls(const ServerPlan& server) {
  if (server.tls != Tls::automatic) return server.tls == Tls::verify;
  if (is_socket_address(server.address)) return false;
  const std::string host = parse_tcp_address(server.address).host;
  in_addr number{};
  const bool is_loopback = host == "[::1]" || (inet_pton(AF_INET, host.c_str(), &number) == 1 &&
                                               ntohl(number.s_addr) >> 24 == IN_LOOPBACKNET);
  return !is_loopback || !server.tls_ca.empty();
}

// None of these settings needs a privilege. MariaDB and MySQL each execute only their own versioned comment.
std::string format_session_settings(int64_t statement_timeout_ms) {
  const int64_t timeout_ms = std::min(statement_timeout_ms, max_timeout_seconds * 1000);
  return std::format(
      "SET NAMES binary, SESSION autocommit = 1, time_zone = '+00:00', "
      "sql_mode = 'STRICT_ALL_TABLES,ERROR_FOR_DIVISION_BY_ZERO,NO_ENGINE_SUBSTITUTION', "
      "sql_select_limit = {0}, max_join_size = {0}, sql_big_selects = 1, sql_safe_updates = 0, sql_auto_is_null = 0, "
      "wait_timeout = {1}, net_read_timeout = {2}, net_write_timeout = {2} "
      "/*M!100101 , max_statement_time = {3:.3f} */ /*!50708 , max_execution_time = {4} */",
      UINT64_MAX, max_timeout_seconds, long_timeout_seconds, static_cast<double>(timeout_ms) / 1000, timeout_ms);
}

std::string read_password(const ServerPlan& server) {
  if (server.password_file.empty()) {
    const char* password = std::getenv(server.password_variable.c_str());
    return password == nullptr ? "" : password;
  }
  std::ifstream file(server.password_file);
  if (!file) throw Error("cannot read the password in {}: {}", server.password_file, errno_text());
  std::string password;
  std::getline(file, password);
  if (password.ends_with('\r')) password.pop_back();
  return password;
}

}  // namespace

void Connection::throw_error(int code, std::string_view message) const {
  std::string full_message = std::format("MySQL at {}: {}", address_, message);
  if (std::ranges::contains(transient_error_codes, code) || (code == tls_error_code && !is_tls_rejection(message))) {
    throw TransientDatabaseError("{}", full_message);
  }
  if (code == access_denied_code) full_message += "; check user, and password_env or password_file";
  if (code == tls_error_code)
    full_message += "; set tls_ca to the server's CA certificate, or disable TLS with tls: off";
  throw SqlError(code, full_message);
}

template <class Call>
void Connection::translate_errors(Call call) const {
  try {
    call();
  } catch (const sql::SQLException& error) {
    throw_error(error.getErrorCode(), error.what());
  }
}

Connection::Connection(const ServerPlan& server, int timeout_seconds, int64_t statement_timeout_ms)
    : address_(server.address) {
  static sql::Driver& driver = *get_driver_instance();
  const bool verify_tls = requires_tls(server);
  sql::ConnectOptionsMap options;
  options["hostName"] = sql::SQLString((is_socket_address(address_) ? "unix://" : "tcp://") + address_);
  options["userName"] = sql::SQLString(server.user);
  options["password"] = sql::SQLString(read_password(server));
  if (!server.database.empty()) options["schema"] = sql::SQLString(server.database);
  options["OPT_CHARSET_NAME"] = sql::SQLString("binary");
  options["characterSetResults"] = sql::SQLString("binary");
  // This runs before Connector/C++'s own statements, which set the isolation level.
  options["preInit"] = sql::SQLString(format_session_settings(statement_timeout_ms));
  options["OPT_LOCAL_INFILE"] = 0;
  options["OPT_CONNECT_TIMEOUT"] = std::min(timeout_seconds, 20);
  // The server gets one to two seconds to report that the statement timed out.
  options["OPT_READ_TIMEOUT"] =
      statement_timeout_ms == 0
          ? timeout_seconds
          : std::max(timeout_seconds, static_cast<int>(std::min(statement_timeout_ms / 1000 + 2, max_timeout_seconds)));
  options["OPT_WRITE_TIMEOUT"] = timeout_seconds;
  // Braid's archive bundles the client's authentication plug-ins; by default the client searches Debian's directory.
  static const std::filesystem::path auth_plugin_directory =
      get_executable_directory().parent_path() / "lib/braid/carried/mariadb";
  if (exists(auth_plugin_directory)) options["pluginDir"] = sql::SQLString(auth_plugin_directory);
  if (verify_tls) {
    const std::string ca_path = server.tls_ca.empty() ? "/etc/ssl/certs/ca-certificates.crt" : server.tls_ca;
    if (!std::ifstream(ca_path)) {
      throw Error("cannot read {}: {}; set tls_ca to the server's CA certificate file", ca_path, errno_text());
    }
    options["sslVerify"] = true;
    options["sslCA"] = sql::SQLString(ca_path);
  }
  translate_errors([&] { connection_.reset(driver.connect(options)); });
  max_packet_bytes_ = std::stoull(select_one("SELECT @@max_allowed_packet"));
  if (verify_tls && select_one("SHOW SESSION STATUS LIKE 'Ssl_cipher'").empty()) {
    throw Error("MySQL at {} did not encrypt the connection; give it a certificate, or set tls: off", address_);
  }
}

Connection::~Connection() = default;

// A server that receives a larger packet drops the connection, which would look like an outage.
void Connection::check_size(const std::string& statement, std::span<const SqlValue> parameters) const {
  size_t parameter_bytes = parameters.size() * parameter_overhead_bytes;
  for (const SqlValue& parameter : parameters) {
    if (const auto* bytes = std::get_if<std::string_view>(&parameter)) parameter_bytes += bytes->size();
  }
  // The text and the parameters are separate packets.
  const size_t packet_bytes = packet_overhead_bytes + std::max(statement.size(), parameter_bytes);
  if (packet_bytes <= max_packet_bytes_) return;
  throw StatementTooLarge("MySQL at {}: a statement of {} bytes exceeds max_allowed_packet, which is {}; increase it",
                          address_, packet_bytes, max_packet_bytes_);
}

void Connection::execute(const std::string& statement, std::span<const SqlValue> parameters) {
  check_size(statement, parameters);
  translate_errors([&] {
    if (parameters.empty()) {
      std::unique_ptr<sql::Statement>(connection_->createStatement())->execute(statement);
      return;
    }
    if (statement != prepared_text_) {
      prepared_.reset(connection_->prepareStatement(statement));
      prepared_text_ = statement;
    }
    set_parameters(parameters, *prepared_);
    prepared_->execute();
  });
}

void Connection::query(const std::string& statement, bool buffered,
                       const std::function<void(const sql::ResultSet&)>& visit) {
  check_size(statement);
  translate_errors([&] {
    const std::unique_ptr<sql::Statement> query(connection_->createStatement());
    query->setResultSetType(buffered ? sql::ResultSet::TYPE_SCROLL_INSENSITIVE : sql::ResultSet::TYPE_FORWARD_ONLY);
    const std::unique_ptr<sql::ResultSet> result(query->executeQuery(statement));
    while (result->next()) visit(*result);
  });
}

void Connection::select(const std::string& statement, const RowVisitor& visit) {
  query(statement, true, [&](const sql::ResultSet& result) { visit(ResultRow(result)); });
}

void Connection::select(const std::string& statement, std::span<const SqlValue> parameters, const RowVisitor& visit) {
  check_size(statement, parameters);
  translate_errors([&] {
    const std::unique_ptr<sql::PreparedStatement> query(connection_->prepareStatement(statement));
    set_parameters(parameters, *query);
    const std::unique_ptr<sql::ResultSet> result(query->executeQuery());
    for (const ResultRow row(*result); result->next();) visit(row);
  });
}

void Connection::scan(const std::string& statement, const RowVisitor& visit) {
  query(statement, false, [&](const sql::ResultSet& result) { visit(ResultRow(result)); });
  // Connector/C++ reports a server's error in an unbuffered result as the end of the rows.
  for (const Record& error : select_records("SHOW ERRORS")) {
    throw_error(std::stoi(error.at("Code")), error.at("Message"));
  }
  if (select_one("SHOW COUNT(*) ERRORS") != "0") {
    throw Error("MySQL at {}: an error ended the result; set max_error_count above 0 to see the message", address_);
  }
}

std::string Connection::select_one(const std::string& statement) {
  std::string value;
  select(statement, [&](const SqlRow& row) { value = row.bytes(row.columns() - 1); });
  return value;
}

std::vector<Connection::Record> Connection::select_records(const std::string& statement) {
  std::vector<Record> records;
  query(statement, true, [&](const sql::ResultSet& result) {
    const ResultRow row(result);
    Record& record = records.emplace_back();
    for (size_t i = 0; i < row.columns(); ++i) record[result.getMetaData()->getColumnLabel(i + 1)] = row.bytes(i);
  });
  return records;
}

void retry_with_backoff(std::string_view database_name, int64_t retry_timeout_ms,
                        const std::function<void(int timeout_seconds)>& attempt, const std::stop_token& stop) {
  const int timeout_seconds = static_cast<int>(std::clamp<int64_t>(retry_timeout_ms / 3000, 1, long_timeout_seconds));
  const int64_t start_ns = get_steady_time_ns();
  int64_t deadline_ns = 0;
  int attempt_count = 0;
  for (int64_t backoff_ms = 10;; backoff_ms = std::min<int64_t>(2 * backoff_ms, 250)) {
    try {
      ++attempt_count;
      return attempt(timeout_seconds);
    } catch (const TransientDatabaseError& error) {
      // Time in which a long first attempt made progress does not count toward the retry timeout.
      if (deadline_ns == 0) {
        deadline_ns =
            std::max(start_ns, get_steady_time_ns() - timeout_seconds * ns_per_second) + retry_timeout_ms * ns_per_ms;
      }
      if (stop.stop_requested() || get_steady_time_ns() >= deadline_ns) {
        throw Error(
            "{}; the server is unreachable after {} s ({} attempts); restart it or increase databases.{}.patience",
            error.what(), retry_timeout_ms / 1000.0, attempt_count, database_name);
      }
      if (backoff_ms == 10) log::warn("{}; trying again", error.what());
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(backoff_ms));
  }
}

std::string quote_name(std::string_view name) {
  return std::format("`{}`", absl::StrReplaceAll(std::string(name), {{"`", "``"}}));
}

}  // namespace braid
