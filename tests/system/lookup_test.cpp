#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <format>

#include "runtime/os/clock.h"
#include "tests/system/lookup_fixture.h"

namespace braid::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

BRAID_TEST_ON_EACH_SERVER(Lookup);

TEST_P(Lookup, MatchesServerSideJoin) {
  struct Case {
    std::string stored_type;
    std::string stream_type;  // in SQL
    std::string declared;
    Lines stored;
    Lines requested;
  };
  const Lines words{"cafe", "Café", "CAFÉ", "straße", "a?", "it's", "back\\slash", "twice", "twice"};
  const Lines requested_words{"cafe",         "CAFÉ",        "café ", "strasse", "it's",
                              "' OR 1=1 -- ", "back\\slash", "twice", "twice",   "%"};
  const auto text = [&](const std::string& collation) {
    return Case{"VARCHAR(20) COLLATE " + collation, "VARCHAR(20) COLLATE " + collation, "text", words, requested_words};
  };
  for (const Case& test_case :
       {text("utf8mb4_general_ci"), text("utf8mb4_unicode_ci"), text("utf8mb4_bin"), text("latin1_swedish_ci"),
        Case{"VARBINARY(20)", "VARBINARY(20)", "text", words, requested_words},
        Case{"VARCHAR(9) CHARSET latin1", "VARCHAR(9) CHARSET utf8mb4", "text", {"a?", "é"}, {"a日", "é"}},
        Case{"DECIMAL(12,3)", "DECIMAL(12,4)", "decimal(4)", {"1.5", "-0.001", "2"}, {"1.50", "1.5001", "-0.001", "2"}},
        Case{"INT UNSIGNED", "DECIMAL(20,1)", "decimal(1)", {"0", "2", "4294967295"}, {"-1", "1.5", "2", "4294967296"}},
        Case{"BIGINT UNSIGNED",
             "BIGINT UNSIGNED",
             "unsigned",
             {"18446744073709551615", "9223372036854775808"},
             {"18446744073709551615", "18446744073709551614", "9223372036854775808", "9223372036854775809"}},
        Case{"BIGINT UNSIGNED", "BIGINT", "integer", {"18446744073709551615", "0", "7"}, {"-1", "7"}},
        Case{"DOUBLE", "DOUBLE", "float", {"0.1", "1e300"}, {"0.1", "0.10000000000000002", "1e300"}},
        Case{"DATE", "DATETIME", "timestamp", {"2024-01-01"}, {"2024-01-01", "2024-01-01 00:00:01"}}}) {
    execute_sql("DROP TABLE IF EXISTS t, s");
    execute_sql(std::format("CREATE TABLE t (v INT, k {}, KEY (k))", test_case.stored_type));
    execute_sql(std::format("CREATE TABLE s (n INT, k {})", test_case.stream_type));
    const auto fill = [&](const std::string& table, const Lines& keys) {
      execute_sql(std::format("INSERT INTO {} VALUES (99, NULL)", table));
      for (int64_t i = 0; i < std::ssize(keys); ++i) {
        root->execute("INSERT INTO " + table + " VALUES (?, ?)", std::array<SqlValue, 2>{i, keys[i]});
      }
    };
    fill("t", test_case.stored);
    fill("s", test_case.requested);
    std::string input = "99,\n";
    for (size_t i = 0; i < test_case.requested.size(); ++i)
      input += std::format("{},\"{}\"\n", i, test_case.requested[i]);
    for (const std::string join : {"inner", "left"}) {
      EXPECT_EQ(
          run_lookup(make_command(test_case.declared, "table: t, on: k, fetch: {v: integer}, join: " + join), input),
          select_rows("SELECT n, v FROM s " + join + " JOIN t ON t.k = s.k"))
          << test_case.stored_type << ", " << join;
    }
  }
}

TEST_P(Lookup, ReadsTimesAsUtcAndValuesExactly) {
  execute_sql("SET GLOBAL time_zone = '+05:30'");
  execute_sql("SET time_zone = '-08:00'");
  execute_sql(
      "CREATE TABLE `odd ``name` (`at` TIMESTAMP(3), id INT, d DECIMAL(30,4), u BIGINT UNSIGNED, s TEXT CHARSET "
      "latin1, "
      "day DATE, f DOUBLE, PRIMARY KEY (id, `at`))");
  execute_sql(
      "INSERT INTO `odd ``name` VALUES ('2024-01-01 16:00:00.5', 1, -12345678901234.5678, 18446744073709551615, "
      "'Å \"long\", text', '2024-02-29', 0.1), ('2024-01-01 16:00:00.5', 2, NULL, NULL, NULL, NULL, NULL)");
  EXPECT_THAT(
      run_lookup(
          make_command("timestamp",
                       "table: braid.odd `name, on: {k: at, n: id}, fetch: {at as seen: timestamp, d: decimal(4), "
                       "u: unsigned, s: text, day: date, f: float}",
                       "[n, seen, d, u, s, day, f]"),
          "1,2024-01-02T01:00:00.5+01:00\n2,2024-01-02 00:00:00.500\n1,2024-01-01 16:00:00.5\n"),
      ElementsAre("1,2024-01-02T00:00:00.500Z,-12345678901234.5678,18446744073709551615,\"Å \"\"long\"\", text\","
                  "2024-02-29,0.1",
                  "2,2024-01-02T00:00:00.500Z,,,,,"));
}

TEST_P(Lookup, RoutesKeysByShardRule) {
  const OwnServer second(program);
  const std::string servers = server->get_address() + "," + second.get_address();
  Connection other = second.connect_as_root();
  // Both servers have every key, with the server's number as its value.
  for (const int number : {0, 1}) {
    Connection& connection = number == 0 ? *root : other;
    connection.execute("CREATE TABLE braid.t (k VARCHAR(30) COLLATE utf8mb4_general_ci KEY, n BIGINT UNIQUE, v INT)");
    connection.execute(std::format(
        "INSERT INTO braid.t VALUES (_utf8mb4'É', 8589934593, {0}), ('b', 2, {0}), ('Dd', 3, {0}), ('f', 4, {0})",
        number));
  }
  const std::string input = "8589934593,É\n2,b\n3,Dd\n4,f\n";
  for (const auto& [rule, in_sql] :
       std::vector<std::pair<std::string, std::string>>{{"modulo(n)", "n % 2"},
                                                        {"crc32(n)", "CRC32(n) % 2"},
                                                        {"crc32(lower(k))", "CRC32(LOWER(k)) % 2"},
                                                        {"range(n, 3)", "n >= 3"}}) {
    EXPECT_EQ(run_lookup(make_command("text", "table: t, on: n, fetch: {v: integer}, shard_by: \"" + rule + '"',
                                      "[n, v]", servers),
                         input),
              select_rows("SELECT n, " + in_sql + " FROM t"))
        << rule;
  }
  EXPECT_THAT(
      run_lookup(make_command("text", "table: t, on: k, fetch: {v: integer}, shard_by: unknown", "[n, v]", servers),
                 "1,B\n"),
      ElementsAre("1,0", "1,1"));
}

TEST_P(Lookup, ChecksTheTableBeforeTheFirstRow) {
  execute_sql("CREATE TABLE t (k INT KEY, plain INT, d DECIMAL(9,3), s VARCHAR(9), KEY (s, plain))");
  execute_sql("INSERT INTO t VALUES (1, 1, 1, '1')");
  EXPECT_THAT(get_run_error("integer", "table: none, on: k"), HasSubstr("braid.none"));
  EXPECT_THAT(get_run_error("integer", "table: t, on: {k: key}"),
              HasSubstr("has no column \"key\"; it has k, plain, d, s"));
  EXPECT_THAT(get_run_error("integer", "table: t, on: {k: s}"),
              HasSubstr("cannot be joined with s of `t`, which is varchar(9)"));
  EXPECT_THAT(get_run_error("integer", "table: t, on: k, fetch: {d: decimal(2)}"),
              HasSubstr("cannot be fetched as decimal(2)"));
  EXPECT_THAT(get_run_error("integer", "table: t, on: {k: plain}"), HasSubstr("no index of `t` begins with plain"));
  EXPECT_THAT(run_lookup(make_command("integer", "table: t, on: {k: plain}, index: optional", "n"), "5,1\n6,2\n"),
              ElementsAre("5"));

  // Oracle's server reports no error if it interrupts SLEEP in the last row.
  execute_sql("CREATE VIEW slow AS SELECT k, SLEEP(5) AS v FROM t, (SELECT 1 UNION SELECT 2) AS two_rows");
  retry_timeout = "3s";
  EXPECT_THAT(get_run_error("integer", "table: slow, on: k, fetch: {v: integer}, index: optional, timeout: 100ms"),
              testing::ContainsRegex("(statement_time|execution time) exceeded"));
}

TEST_P(Lookup, AppliesCacheAgeAndRateLimitAndRetriesOutage) {
  execute_sql("CREATE TABLE t (k INT KEY, v INT)");
  execute_sql("INSERT INTO t VALUES (1, 10), (2, 10)");
  std::unique_ptr<Command> run;
  const auto look_up_row = [&](const std::string& row) {
    const size_t before = read_output_rows().size();
    run->feed(row + '\n');
    return wait_until([&] { return read_output_rows().size() > before; }) ? read_output_rows().back() : "no output";
  };
  for (const auto& [age, expected] : {std::pair("1h", "2,10"), {"1ms", "2,11"}}) {
    execute_sql("UPDATE t SET v = 10");
    run = sandbox.start(make_command("integer", std::string("table: t, on: k, fetch: {v: integer}, cache: ") + age));
    ASSERT_EQ(look_up_row("1,1"), "1,10");
    execute_sql("UPDATE t SET v = 11");
    EXPECT_EQ(look_up_row("2,1"), expected);
    server->shut_down();
    run->feed("3,2\n");
    server->start();
    connect();
    run->close_input();
    ASSERT_EQ(run->finish().status, 0);
    EXPECT_EQ(read_output_rows().back(), "3,11");
  }

  std::string keys;
  for (int key = 0; key < 60; ++key) keys += std::format("{0},{0}\n", key);
  const int64_t start_ns = get_steady_time_ns();
  EXPECT_EQ(run_lookup(make_command("integer", "table: t, on: k, fetch: {v: integer}, rate: 40"), keys).size(), 2);
  EXPECT_GE(get_seconds_since(start_ns), 1.4);
}

}  // namespace
}  // namespace braid::test
