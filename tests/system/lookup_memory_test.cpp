#include <nlohmann/json.hpp>

#include "tests/system/lookup_fixture.h"

namespace braid::test {
namespace {

using LookupMemory = Lookup;

BRAID_TEST_ON_EACH_SERVER(LookupMemory);

// The input is one batch, whose matches take over 400 MB.
TEST_P(LookupMemory, StreamsManyMatchesThroughLaterStages) {
  constexpr int key_count = 20;
  constexpr int match_count = 150;
  constexpr int row_count = 10'000;
  execute_sql("CREATE TABLE t (k INT, w INT, v VARCHAR(250), KEY (k))");
  for (int key = 0; key < key_count; ++key) {
    std::string values;
    for (int w = 0; w < match_count; ++w) values += std::format(", ({}, {}, REPEAT('x', 250))", key, w + key);
    execute_sql("INSERT INTO t VALUES " + values.substr(1));
  }
  std::string input;
  Lines expected;
  for (int row = 0; row < row_count; ++row) {
    input += std::format("{},{}\n", row, row % key_count);
    for (int w = match_count; w < match_count + row % key_count; ++w) expected.push_back(std::format("{},{}", row, w));
  }
  std::ranges::sort(expected);
  sandbox.write("input.csv", input);
  sandbox.write("password", OwnServer::password);
  sandbox.write("lookup.yaml", std::format(R"(
schemas:
  row: {{columns: {{n: integer, k: integer}}}}
databases:
  db: {{servers: "{}", database: braid, user: reader, password_file: password, connections: 2}}
stages:
  in: {{read: input.csv, schema: row}}
  found: {{lookup: in, database: db, table: t, on: k, fetch: {{w: integer, v: text}}}}
  halves: {{split: found, route: modulo(n), nodes: 1}}
  kept: {{filter: halves, where: w >= {}, columns: [n, w], nodes: 2}}
  out: {{merge: kept, write: out.csv}}
)",
                                           server->get_address(), match_count));

  EXPECT_EQ(run_lookup({"braid", "run", "lookup.yaml", "--out", "run"}, ""), expected);
#ifndef __SANITIZE_ADDRESS__  // its quarantine retains freed memory
  const nlohmann::json report = nlohmann::json::parse(read_file(sandbox / "run/report.json"));
  for (const nlohmann::json& node : report.at("nodes")) EXPECT_LT(node.at("peak_rss_bytes"), 256'000'000) << node;
#endif
}

// After many rows with one match, lookups are too large for the keys that follow. One key alone exceeds the limit.
TEST_P(LookupMemory, DividesLookupsWhenMatchCountJumps) {
  execute_sql("CREATE TABLE digits (d INT)");
  execute_sql("INSERT INTO digits VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9)");
  execute_sql("CREATE TABLE t (k INT, v INT, KEY (k))");
  execute_sql(
      "INSERT INTO t SELECT LEAST(a.d, 6), b.d + 10 * c.d + 100 * e.d + 1000 * f.d "
      "FROM digits a, digits b, digits c, digits e, digits f");
  execute_sql("INSERT INTO t VALUES (7, -1)");
  execute_sql("CREATE TABLE requests (n INT, k INT)");
  std::string input;
  std::string values;
  for (int row = 0; row < 3000; ++row) {
    const int key = row >= 2000 && row < 2009 ? row % 7 : 7 + row % 2;
    input += std::format("{},{}\n", row, key);
    values += std::format(", ({}, {})", row, key);
  }
  execute_sql("INSERT INTO requests VALUES " + values.substr(1));
  EXPECT_TRUE(run_lookup(make_command("integer", "table: t, on: k, join: left, fetch: {v: integer}"), input) ==
              select_rows("SELECT n, v FROM requests LEFT JOIN t USING (k)"));
}

}  // namespace
}  // namespace braid::test
