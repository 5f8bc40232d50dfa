#include <netinet/in.h>

#include <array>
#include <format>
#include <thread>

#include "runtime/os/file_descriptor.h"
#include "tests/support/errors.h"
#include "tests/system/lookup_fixture.h"

namespace braid::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class LookupSessions : public Lookup {
 protected:
  void SetUp() override {
    Lookup::SetUp();
    if (!server) return;
    execute_sql("CREATE TABLE t (k INT KEY, v CHAR(5))");
    execute_sql("INSERT INTO t VALUES (1, 'one')");
  }

  // Runs a lookup while the server is in the state that `break_statement` causes, until it logs `error` and retries.
  void expect_retry(const std::string& break_statement, const std::string& repair_statement, const std::string& error) {
    execute_sql(break_statement);
    const std::unique_ptr<Command> run = sandbox.start(make_command("integer", stage));
    run->feed("1,1\n");
    run->close_input();
    EXPECT_TRUE(
        wait_until([&] { return sandbox.run({"grep", "-r", error + ".*trying again", "run/logs"}).status == 0; }));
    execute_sql(repair_statement);
    const ProcessResult result = run->finish();
    EXPECT_EQ(result.status, 0) << result.err;
    EXPECT_THAT(read_output_rows(), ElementsAre("1,one"));
  }

  const std::string stage = "table: t, on: k, fetch: {v: text}";
};

BRAID_TEST_ON_EACH_SERVER(LookupSessions);

TEST_P(LookupSessions, IgnoresGlobalSettings) {
  std::string input;
  for (int key = 1; key <= 400; ++key) input += std::format("{0},{0}\n", key);
  execute_sql("BEGIN");
  for (int key = 2; key <= 400; ++key) execute_sql(std::format("INSERT INTO t VALUES ({0}, 'é{0}')", key));
  execute_sql("COMMIT");
  const Lines expected = select_rows("SELECT k, v FROM t");
  execute_sql(
      "SET GLOBAL sql_select_limit = 1, max_join_size = 5, autocommit = 0, wait_timeout = 1, "
      "init_connect = 'SET NAMES latin1', sql_mode = 'ANSI,PAD_CHAR_TO_FULL_LENGTH'");
  if (server->is_mariadb()) execute_sql("SET GLOBAL sql_mode = 'ORACLE,EMPTY_STRING_IS_NULL,PAD_CHAR_TO_FULL_LENGTH'");
  execute_sql("SET GLOBAL TRANSACTION ISOLATION LEVEL READ UNCOMMITTED");
  execute_sql("BEGIN");
  execute_sql("UPDATE t SET v = 'dirty'");
  EXPECT_EQ(run_lookup(make_command("integer", stage), input), expected);
  execute_sql("ROLLBACK");

  execute_sql("SET GLOBAL /*M!100101 max_statement_time = 0.1 */ /*!50708 max_execution_time = 100 */");
  Connection connection = server->connect_as_root();
  std::this_thread::sleep_for(std::chrono::milliseconds(1500));
  EXPECT_EQ(connection.select_one("SELECT SLEEP(0.3) FROM t WHERE k = 1"), "0");
}

TEST_P(LookupSessions, ScanThrowsOnAnErrorInMidResult) {
  execute_sql("CREATE TABLE digits (d INT)");
  execute_sql("INSERT INTO digits VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9)");
  Connection connection = server->connect_as_root();
  const std::string connection_id = connection.select_one("SELECT CONNECTION_ID()");
  size_t row_count = 0;
  const auto scan = [&] {
    connection.scan("SELECT REPEAT(a.d, 1000) FROM digits a, digits b, digits c, digits d, digits e",
                    [&](const SqlRow&) {
                      if (++row_count == 1) execute_sql("KILL QUERY " + connection_id);
                    });
  };
  EXPECT_THAT(get_error_message(scan), HasSubstr("interrupted"));
  EXPECT_GT(row_count, 0);
  row_count = 0;
  connection.scan("SELECT * FROM digits", [&](const SqlRow&) { ++row_count; });
  EXPECT_EQ(row_count, 10);

  connection.execute("SET max_error_count = 0");
  row_count = 0;
  EXPECT_THAT(get_error_message(scan), HasSubstr("an error ended the result"));
}

TEST_P(LookupSessions, RetriesTransientErrors) {
  expect_retry("SET GLOBAL max_prepared_stmt_count = 0", "SET GLOBAL max_prepared_stmt_count = 100",
               "max_prepared_stmt_count");
  if (!server->is_mariadb())
    expect_retry("SET GLOBAL offline_mode = ON", "SET GLOBAL offline_mode = OFF", "offline mode");
}

TEST_P(LookupSessions, TreatsInterruptedTlsHandshakeAsTransient) {
  const auto open_socket = [](uint16_t port, const auto& attach) {
    const sockaddr_in address{.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    FileDescriptor endpoint(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), "open a socket");
    EXPECT_EQ(attach(endpoint.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address), 0);
    return endpoint;
  };
  const uint16_t port = find_free_port();
  const FileDescriptor listener = open_socket(port, ::bind);
  ASSERT_EQ(listen(listener.get(), 1), 0);
  // Relays the server's greeting, and disconnects once the client has begun the handshake.
  const std::jthread proxy([&] {
    const FileDescriptor client(accept(listener.get(), nullptr, nullptr), "accept");
    const FileDescriptor upstream = open_socket(server->get_port(), ::connect);
    std::array<char, 1024> buffer{};
    send(client.get(), buffer.data(), recv(upstream.get(), buffer.data(), buffer.size(), 0), MSG_NOSIGNAL);
    recv(client.get(), buffer.data(), 64, MSG_WAITALL);
  });
  const ServerPlan plan{
      .address = std::format("127.0.0.1:{}", port), .user = "reader", .tls_ca = server->get_certificate_path()};
  EXPECT_THAT([&] { const Connection connection(plan, 20); },
              testing::ThrowsMessage<TransientDatabaseError>(HasSubstr("SSL")));
}

TEST_P(LookupSessions, AllowsStatementToRunUntilItsTimeout) {
  execute_sql("CREATE VIEW slow AS SELECT k, SLEEP(2.5) AS v FROM t");
  retry_timeout = "3s";
  EXPECT_THAT(
      run_lookup(make_command("integer", "table: slow, on: k, fetch: {v: integer}, index: optional, timeout: 30s"),
                 "1,1\n"),
      ElementsAre("1,0"));
}

TEST_P(LookupSessions, RequiresAnIndexThatTheServerUses) {
  Lines definitions{"(k VARCHAR(9), v INT, KEY USING HASH (k, v)) ENGINE = MEMORY", "(k TEXT, v INT, FULLTEXT (k))",
                    std::format("(k VARCHAR(9), v INT, KEY (k) {})", server->is_mariadb() ? "IGNORED" : "INVISIBLE")};
  if (server->is_mariadb()) definitions.emplace_back("(k TEXT, v INT, UNIQUE (k))");
  const std::string lookup = "table: u, on: k, fetch: {v: integer}";
  for (const std::string& definition : definitions) {
    SCOPED_TRACE(definition);
    execute_sql("DROP TABLE IF EXISTS u");
    execute_sql("CREATE TABLE u " + definition);
    execute_sql("INSERT INTO u VALUES ('a', 1), ('b', 2)");
    EXPECT_THAT(get_run_error("text", lookup), HasSubstr("the server will not use the index `k` of `u`"));
    EXPECT_THAT(run_lookup(make_command("text", lookup + ", index: optional"), "1,b\n"), ElementsAre("1,2"));
    execute_sql("CREATE INDEX usable USING BTREE ON u (k(5))");
    EXPECT_THAT(run_lookup(make_command("text", lookup), "1,b\n"), ElementsAre("1,2"));
  }
  for (const char* engine : {"InnoDB", "MyISAM", "MEMORY"}) {
    execute_sql("DROP TABLE u");
    execute_sql(std::format("CREATE TABLE u (k VARCHAR(9) KEY, v INT) ENGINE = {}", engine));
    EXPECT_THAT(run_lookup(make_command("text", lookup + ", join: left"), "1,b\n"), ElementsAre("1,")) << engine;
    execute_sql("INSERT INTO u VALUES ('b', 2)");
    EXPECT_THAT(run_lookup(make_command("text", lookup), "1,b\n"), ElementsAre("1,2")) << engine;
  }
}

TEST_P(LookupSessions, UsesTlsCaOnLoopbackAndTheDefaultPasswordVariable) {
  const Arguments environment{std::format("BRAID_MYSQL_PASSWORD={}", OwnServer::password)};
  ASSERT_EQ(sandbox
                .run({"openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-keyout", "key.pem", "-out",
                      "other.pem", "-subj", "/CN=other"})
                .status,
            0);
  for (const std::string tls_ca : {"other.pem", "missing.pem", "key.pem"}) {
    database_settings = "password_file: password, tls_ca: " + tls_ca;
    EXPECT_THAT(get_run_error("integer", stage),
                testing::AllOf(HasSubstr("tls_ca"), testing::Not(HasSubstr("unreachable after"))));
  }
  execute_sql("ALTER USER reader REQUIRE SSL");
  database_settings = "tls_ca: " + server->get_certificate_path();
  EXPECT_THAT(run_lookup(environment + make_command("integer", stage), "1,1\n"), ElementsAre("1,one"));
}

}  // namespace
}  // namespace braid::test
