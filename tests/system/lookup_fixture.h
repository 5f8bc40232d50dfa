#pragma once

#include <gmock/gmock.h>

#include <algorithm>
#include <format>

#include "tests/system/own_server.h"

namespace braid::test {

using Lines = std::vector<std::string>;

class Lookup : public testing::Test, public WithEachServer {
 protected:
  void execute_sql(const std::string& statement) { root->execute(statement); }
  Lines select_rows(const std::string& query) {
    Lines lines;
    root->select(query, [&](const SqlRow& row) {
      std::string& line = lines.emplace_back();
      for (size_t i = 0; i < row.columns(); ++i) line += (i == 0 ? "" : ",") + (row.is_null(i) ? "" : row.bytes(i));
    });
    std::ranges::sort(lines);
    return lines;
  }

  void connect() {
    root.reset(new Connection(server->connect_as_root()));  // NOLINT(modernize-make-unique): Connection is not movable
    execute_sql("USE braid");
    execute_sql("SET NAMES utf8mb4");
  }
  void SetUp() override {
    start_server();
    if (server) connect();
  }

  // Returns a command that looks up rows of `n` and `k` from standard input, as an account with only SELECT.
  Arguments make_command(const std::string& key_type, const std::string& stage, const std::string& columns = "[n, v]",
                         const std::string& servers = "") {
    sandbox.write("password", OwnServer::password);
    sandbox.write("lookup.yaml", std::format(R"(
schemas:
  row: {{columns: {{n: integer, k: "optional {}"}}}}
databases:
  db: {{servers: "{}", database: braid, user: reader, patience: {}, {}}}
stages:
  in: {{read: "-", schema: row}}
  found: {{lookup: in, database: db, {}}}
  shown: {{select: found, columns: {}}}
  out: {{merge: shown, write: out.csv}}
)",
                                             key_type, servers.empty() ? server->get_address() : servers, retry_timeout,
                                             database_settings, stage, columns));
    std::filesystem::remove_all(sandbox / "run");
    return {"braid", "run", "lookup.yaml", "--out", "run"};
  }

  Lines read_output_rows() const {
    if (!std::filesystem::exists(sandbox / "run/out.csv")) return {};
    Lines lines = split_lines(read_file(sandbox / "run/out.csv"));
    if (!lines.empty()) lines.erase(lines.begin());
    std::ranges::sort(lines);
    return lines;
  }

  Lines run_lookup(const Arguments& command_line, std::string_view input) {
    const ProcessResult run = sandbox.run(command_line, input);
    EXPECT_EQ(run.status, 0) << run.err;
    return read_output_rows();
  }

  std::string get_run_error(const std::string& key_type, const std::string& stage, std::string_view input = "1,1\n") {
    const ProcessResult run = sandbox.run(make_command(key_type, stage, "n"), input);
    EXPECT_EQ(run.status, 1);
    return run.err;
  }

  std::unique_ptr<Connection> root;
  Sandbox sandbox;
  std::string retry_timeout = "60s";
  std::string database_settings = "password_file: password";
};

}  // namespace braid::test
