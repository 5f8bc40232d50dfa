#include <format>
#include <fstream>
#include <thread>

#include "tests/system/own_server.h"
#include "tests/system/runs.h"

namespace braid::test {
namespace {

namespace fs = std::filesystem;
using testing::Not;
using testing::SizeIs;

class Databases : public Runs {
 protected:
  // Runs the case into a new `out`, checks its answers, and returns the shard status that history.0 reports.
  std::string expect_answers(const Case& files, const Arguments& arguments, const Arguments& environment = {}) {
    const ProcessResult run =
        sandbox.run(environment + make_run_command(get_parameters(files) + arguments + Arguments{"--overwrite"}));
    EXPECT_EQ(run.status, 0) << run.err;
    EXPECT_EQ(read_answers(), read_expected(files)) << testing::PrintToString(arguments);
    return read_report()["facts"].value("history.0", "");
  }

  ProcessResult run_db(const Arguments& arguments) { return sandbox.run(Arguments{"braid", "db"} + arguments); }

  std::vector<fs::path> list_shards_in(const std::string& directory) const {
    return {fs::directory_iterator(sandbox / directory), fs::directory_iterator()};
  }

  pid_t get_server_pid() const { return get_process_id("--datadir"); }

  void finish_and_expect_answers(Command& run) {
    run.feed(read_file(with_history.input));
    run.close_input();
    const ProcessResult finished = run.finish();
    EXPECT_EQ(finished.status, 0) << finished.err;
    EXPECT_EQ(read_answers(), read_expected(with_history));
  }

  const Case travel = find_case("travel_time").value();
  const Arguments history{"history=" + with_history.history};
};

TEST_F(Databases, EveryHistoryCasePassesOnOneAndThreeShardsInBothLayouts) {
  for (const std::string& name : list_case_names()) {
    const std::optional<Case> files = find_case(name);
    if (!files || (files->history.empty() && files->segment_history.empty())) continue;
    // Three shards are loaded first, since a stored single shard would satisfy them.
    for (const char* shards : {"dbnodes=3", "dbnodes=1"}) {
      for (const char* layout : {"layout=packed", "layout=plain"}) expect_answers(*files, {shards, layout});
    }
  }
}

TEST_F(Databases, OracleMySqlProducesSameAnswers) {
  const char* oracle = std::getenv("BRAID_ORACLE_MYSQLD");
  if (oracle == nullptr) GTEST_SKIP() << "BRAID_ORACLE_MYSQLD does not name Oracle's mysqld";
  const Arguments environment{std::format("BRAID_MYSQL_SERVER={}", oracle)};
  Case both = with_history;
  both.segment_history = travel.segment_history;
  expect_answers(both, {"batch=2"}, environment);
  EXPECT_THAT(read_report()["facts"].value("mysql_version", "MariaDB"), Not(HasSubstr("MariaDB")));
  expect_answers(travel, {}, environment);
}

TEST_F(Databases, ReusesStoredHistoryUntilContentsChange) {
  Case files = with_history;
  files.history = sandbox.write("history.csv", read_file(with_history.history));
  EXPECT_THAT(expect_answers(files, {}), HasSubstr("loaded"));
  EXPECT_THAT(expect_answers(with_history, {}), HasSubstr("already stored"));

  // The same size and modification time, and another toll.
  const fs::file_time_type modified = fs::last_write_time(files.history);
  sandbox.write("history.csv", "1,1,0,18" + read_file(files.history).substr(8));
  fs::last_write_time(files.history, modified);
  ASSERT_EQ(sandbox.run(make_run_command(get_parameters(files), "changed")).status, 0);
  EXPECT_THAT(split_lines(read_file(sandbox / "changed" / "expenditures.csv")), Contains(testing::EndsWith(",0,18")));
}

TEST_F(Databases, ReusesPreloadedHistoryForSmallerRuns) {
  const std::string source = "generate:xways=1,minutes=3,rows=asked";
  const Arguments sources{"input=" + source, "history=" + source, "segment_history=" + source};
  const Arguments shards{"dbnodes=3", "data=disk1", "data=disk2"};
  const ProcessResult load = run_db(Arguments{"load", get_deploy_path(), "multiply=5"} + sources + shards);
  ASSERT_EQ(load.status, 0) << load.err;
  EXPECT_THAT(list_shards_in("disk1"), SizeIs(2));
  EXPECT_THAT(list_shards_in("disk2"), SizeIs(1));

  ASSERT_EQ(sandbox.run(make_run_command(sources + shards + Arguments{"multiply=4"})).status, 0);
  EXPECT_THAT(read_report()["facts"].value("history.2", ""), HasSubstr("already stored"));
  EXPECT_GT(read_report()["outputs"]["expenditures"]["rows"], 0);
  const ProcessResult validation_result = sandbox.run({"braid", "lr", "validate", "--input", source, "--history",
                                                       source, "--segment-history", source, "--multiply", "4", "out"});
  EXPECT_EQ(validation_result.status, 0) << validation_result.out << validation_result.err;
}

TEST_F(Databases, SelectsSmallestSufficientHistory) {
  const std::string source = "generate:xways=1,minutes=3";
  const Arguments sources{"input=" + source, "history=" + source};
  const auto get_shard_for = [&](int copies) {
    const Arguments arguments{std::format("multiply={}", copies), "--overwrite"};
    EXPECT_EQ(sandbox.run(make_run_command(sources + arguments)).status, 0);
    const std::string fact = read_report()["facts"].value("history.0", "");
    return fact.substr(0, fact.find(','));
  };
  const Arguments stored{get_shard_for(3), get_shard_for(6), get_shard_for(9)};
  EXPECT_THAT(list_shards_in("cache/braid"), SizeIs(3));
  EXPECT_EQ((Arguments{get_shard_for(2), get_shard_for(5), get_shard_for(7)}), stored);
}

TEST_F(Databases, DetectsCorruptionAndRemovesOnlyShards) {
  expect_answers(with_history, {});
  const fs::path shard = list_shards_in("cache/braid").at(0);
  EXPECT_THAT(run_db({"list"}).out, AllOf(HasSubstr(shard.filename()), HasSubstr(with_history.history)));
  EXPECT_EQ(run_db({"check"}).status, 0);

  std::fstream(shard / "mysql/braid/packed_toll.MYD").seekp(24).put('\x55');
  const ProcessResult check = run_db({"check"});
  EXPECT_EQ(check.status, 1);
  EXPECT_THAT(check.out, HasSubstr("damaged"));

  sandbox.write("cache/braid/notes/manifest.json", "mine");
  sandbox.write("cache/braid/braid_0123456789ab/notes", "mine");
  EXPECT_EQ(run_db({"remove"}).status, 2);
  EXPECT_EQ(run_db({"remove", "notes"}).status, 2);
  EXPECT_EQ(run_db({"remove", "--all"}).status, 0);
  EXPECT_FALSE(fs::exists(shard));
  EXPECT_THAT(list_shards_in("cache/braid"), SizeIs(2));
}

TEST_F(Databases, IgnoresAndRemovesKilledLoad) {
  const auto load =
      sandbox.start({"braid", "db", "load", get_deploy_path(), "input=/dev/null", "history=generate:xways=50"});
  ASSERT_TRUE(wait_until([&] { return load->err().find("loading") != std::string::npos; }));
  EXPECT_THAT(run_db({"remove", "--all"}).err, HasSubstr("is in use"));
  load->process().signal(SIGKILL);
  load->finish();
  EXPECT_TRUE(wait_until([&] { return sandbox.processes().empty(); }));
  EXPECT_THAT(run_db({"list"}).out, HasSubstr("unfinished"));
  expect_answers(with_history, {});
  EXPECT_THAT(list_shards_in("cache/braid"), SizeIs(1));
}

TEST_F(Databases, RestartsKilledServer) {
  const std::unique_ptr<Command> run = start_live(history);
  const pid_t server = get_server_pid();
  kill(server, SIGKILL);
  finish_and_expect_answers(*run);
  EXPECT_THAT(read_file(sandbox / "out/logs/history.0.log"), HasSubstr("killed by signal 9; starting it again"));
}

TEST_F(Databases, FailsAfterRetryTimeoutOnSuspendedServer) {
  const std::unique_ptr<Command> run = start_live(history + Arguments{"patience=1s"});
  const pid_t server = get_server_pid();
  kill(server, SIGSTOP);
  run->feed(read_file(with_history.input));
  const ProcessResult finished = run->finish();
  EXPECT_EQ(finished.status, 1);
  EXPECT_THAT(finished.err, HasSubstr("unreachable after 1 s"));
  EXPECT_TRUE(wait_until([&] { return sandbox.processes().empty(); }));
}

TEST_F(Databases, SuspendedServerDelaysOnlyDependentOutputs) {
  const std::string source = "generate:xways=2,minutes=11,rows=asked";
  const Arguments sources{"input=" + source, "history=" + source, "segment_history=" + source};
  ASSERT_EQ(sandbox.run(make_run_command(sources, "unpaced")).status, 0);

  const std::unique_ptr<Command> run = sandbox.start(make_run_command(sources + Arguments{"pace=6", "pace_from=10"}));
  ASSERT_TRUE(
      wait_until([&] { return sample_top()["phase"] == "running" && get_node_metrics("events.0").at("time") >= 600; }));
  const pid_t server = get_server_pid();
  kill(server, SIGSTOP);
  std::this_thread::sleep_for(std::chrono::seconds(8));
  kill(server, SIGCONT);
  ASSERT_EQ(run->finish().status, 0);

  EXPECT_EQ(read_answers(), read_answers("unpaced"));
  const nlohmann::json outputs = read_report()["outputs"];
  for (const char* output : {"tolls", "accidents", "balances"}) EXPECT_EQ(outputs[output]["late"], 0) << output;
  EXPECT_GT(outputs["travel-times"]["response_ms"]["max"], 7000);
}

class OwnServers : public Databases, public WithEachServer {
 protected:
  void SetUp() override {
    start_server();
    if (server) servers = {"servers=" + server->get_address()};
  }

  ProcessResult check_shards() {
    return run_db({"check", "--servers", server->get_address(), "--password-file", password_file});
  }

  ProcessResult try_run(const Arguments& arguments) {
    return sandbox.run(with_password +
                       make_run_command(get_parameters(with_history) + arguments + Arguments{"--overwrite"}));
  }

  Arguments servers;
  const Arguments with_password{std::format("BRAID_MYSQL_PASSWORD={}", OwnServer::password)};
  const std::string password_file = sandbox.write("password", OwnServer::password + std::string("\n"));
};

BRAID_TEST_ON_EACH_SERVER(OwnServers);

TEST_P(OwnServers, StoresShardsBesideUserTablesWithoutLeakingPassword) {
  server->connect_as_root().execute("CREATE TABLE braid_0123456789ab_mine (n INT)");
  const OwnServer second(program);
  const Arguments two_shards{std::format("servers={},{}", second.get_address(), server->get_address())};
  EXPECT_THAT(expect_answers(with_history, two_shards, with_password), HasSubstr("loaded"));
  EXPECT_EQ(sandbox.run({"grep", "-r", "sesame", "out"}).status, 1);
  EXPECT_THAT(expect_answers(with_history, two_shards + Arguments{"user=reader", "password_file=" + password_file}),
              HasSubstr("already stored"));
  expect_answers(travel, servers, with_password);

  const Arguments server_options{"--servers", server->get_address(), "--password-file", password_file};
  EXPECT_THAT(run_db(Arguments{"list"} + server_options).out, HasSubstr("1 of 2"));
  EXPECT_THAT(split_lines(run_db(Arguments{"check"} + server_options).out), AllOf(SizeIs(2), Each(HasSubstr("sound"))));
  EXPECT_EQ(run_db(Arguments{"remove", "--all"} + server_options).status, 0);
  Arguments tables;
  server->connect_as_root().select("SHOW TABLES", [&](const SqlRow& row) { tables.push_back(row.bytes(0)); });
  EXPECT_EQ(tables, (Arguments{"braid_0123456789ab_mine", "braid_shards"}));

  const ProcessResult rejected = sandbox.run(make_run_command(get_parameters(with_history) + servers, "no password"));
  EXPECT_EQ(rejected.status, 1);
  EXPECT_THAT(rejected.err, HasSubstr("check user, and password_env or password_file"));
}

TEST_P(OwnServers, QueriesExistingTableAcrossServerRestart) {
  server->connect_as_root().execute(
      "CREATE TABLE `my ``tolls` (toll BIGINT, vid INT, day INT, xway INT, KEY (xway, vid, day))");
  for (const std::string& row : split_lines(read_file(with_history.history))) {
    server->connect_as_root().execute(std::format("INSERT INTO `my ``tolls` (vid, day, xway, toll) VALUES ({})", row));
  }
  const Arguments reader = servers + Arguments{"user=reader", "password_file=" + password_file};
  const std::unique_ptr<Command> run = start_live(reader + Arguments{"history=table:my `tolls"});
  server->shut_down();
  run->feed(read_file(with_history.input));
  const fs::path log = sandbox / "out/logs/spent.0.log";
  ASSERT_TRUE(wait_until([&] { return read_file(log).find("trying again") != std::string::npos; }));
  server->start();
  run->close_input();
  EXPECT_EQ(run->finish().status, 0);
  EXPECT_EQ(read_answers(), read_expected(with_history));

  const ProcessResult missing =
      sandbox.run(make_run_command(reader + Arguments{"input=-", "history=table:tolls"}, "missing"));
  EXPECT_EQ(missing.status, 1);
  EXPECT_THAT(missing.err, HasSubstr("doesn't exist"));
}

TEST_P(OwnServers, TlsIsVerified) {
  const Arguments tls_ca{"tls_ca=" + server->get_certificate_path()};
  // The same server, by an address that is neither a loopback one nor in its certificate.
  const Arguments remote{"servers=" + server->get_address("0.0.0.0")};
  for (const Arguments& untrusted : {servers + Arguments{"tls=verify"}, remote, remote + tls_ca}) {
    const ProcessResult run = try_run(untrusted);
    EXPECT_EQ(run.status, 1);
    EXPECT_THAT(run.err, HasSubstr("tls_ca"));
  }
  EXPECT_EQ(try_run(remote + Arguments{"tls=off"}).status, 0);
  server->connect_as_root().execute("ALTER USER braid REQUIRE SSL");
  expect_answers(with_history, servers + tls_ca + Arguments{"tls=verify"}, with_password);
}

TEST_P(OwnServers, LoadsQueriesAndChecksUnderRestrictiveGlobalSettings) {
  server->connect_as_root().execute(
      "SET GLOBAL max_allowed_packet = 2048, sql_select_limit = 3, max_join_size = 3, sql_safe_updates = 1, "
      "autocommit = 0, sql_mode = 'ANSI' /*M!100101 , max_statement_time = 0.01 */ /*!50708 , max_execution_time = 10 "
      "*/");
  const std::string source = "generate:xways=1,minutes=20,rows=asked";
  for (const char* layout : {"layout=plain", "layout=packed"}) {
    const ProcessResult run =
        sandbox.run(with_password + make_run_command(servers + Arguments{"input=" + source, "history=" + source, layout,
                                                                         "--overwrite"}));
    ASSERT_EQ(run.status, 0) << run.err;
    EXPECT_GT(read_report()["outputs"]["expenditures"]["rows"], 200);
    const ProcessResult validation_result =
        sandbox.run({"braid", "lr", "validate", "--input", source, "--history", source, "out"});
    EXPECT_EQ(validation_result.status, 0) << validation_result.out << validation_result.err;
  }
  EXPECT_THAT(split_lines(check_shards().out), AllOf(SizeIs(2), Each(HasSubstr("sound"))));
}

TEST_P(OwnServers, RetriesLoadAfterTransientError) {
  server->connect_as_root().execute("SET GLOBAL max_prepared_stmt_count = 0");
  const auto run = sandbox.start(with_password + make_run_command(Arguments{"input=-"} + servers + history));
  const fs::path log = sandbox / "out/logs/history.0.log";
  ASSERT_TRUE(wait_until([&] { return fs::exists(log) && read_file(log).contains("trying again"); }));
  server->connect_as_root().execute("SET GLOBAL max_prepared_stmt_count = 100");
  finish_and_expect_answers(*run);
}

TEST_P(OwnServers, CheckDistinguishesAnErrorInMidResultFromDamage) {
  const std::string fact = expect_answers(with_history, servers + Arguments{"layout=plain"}, with_password);
  const std::string table = fact.substr(0, fact.find(',')) + "_historical_toll";
  Connection root = server->connect_as_root();
  root.execute(std::format("RENAME TABLE {} TO original", table));
  EXPECT_THAT(check_shards().out, HasSubstr("damaged"));

  // The subquery has several rows, and so fails, only for the last vehicle.
  root.execute(
      std::format("CREATE VIEW {} AS SELECT vid, day, xway, toll + (SELECT 0 FROM original AS other WHERE "
                  "outer_row.vid = {}) AS toll FROM original AS outer_row",
                  table, root.select_one("SELECT MAX(vid) FROM original")));
  const ProcessResult check = check_shards();
  EXPECT_EQ(check.status, 1);
  EXPECT_THAT(check.out, AllOf(HasSubstr("not checked"), HasSubstr("more than 1 row"), Not(HasSubstr("remove"))));

  root.execute("DROP VIEW " + table);
  root.execute("RENAME TABLE original TO " + table);
  EXPECT_THAT(check_shards().out, HasSubstr("sound"));
  root.execute(std::format("DELETE FROM {} LIMIT 1", table));
  EXPECT_THAT(check_shards().out, HasSubstr("damaged"));
}

TEST_F(Databases, LocksAreOnRegularFilesAndProtectAShardInUse) {
  const std::unique_ptr<Command> run = start_live(history);
  const fs::path shard = list_shards_in("cache/braid").at(0);
  const auto is_locked = [&](const fs::path& path) { return sandbox.run({"flock", "-n", path, "true"}).status == 1; };
  for (const fs::path& file : {sandbox / "out/.braid.lock", shard / "manifest.json"}) {
    EXPECT_TRUE(fs::is_regular_file(file) && is_locked(file)) << file;
  }
  EXPECT_THAT(run_db({"remove", "--all"}).err, HasSubstr("is in use"));
  finish_and_expect_answers(*run);
  EXPECT_FALSE(fs::exists(sandbox / "out/.braid.lock"));
  EXPECT_EQ(run_db({"remove", "--all"}).status, 0);
  EXPECT_THAT(list_shards_in("cache/braid"), IsEmpty());
}

TEST_F(Databases, ConcurrentLoadsOfOneShardStoreItOnce) {
  std::vector<std::unique_ptr<Command>> loads(4);
  for (auto& load : loads)
    load = sandbox.start(Arguments{"braid", "db", "load", get_deploy_path(), "input=/dev/null"} + history);
  int load_count = 0;
  for (const auto& load : loads) {
    const ProcessResult result = load->finish();
    EXPECT_EQ(result.status, 0) << result.err;
    load_count += result.err.contains("loaded");
  }
  EXPECT_EQ(load_count, 1);
  EXPECT_THAT(list_shards_in("cache/braid"), SizeIs(1));
}

TEST_F(Databases, RejectsInvalidSettingsBeforeStart) {
  for (const auto& [arguments, cause] : std::vector<std::pair<Arguments, std::string>>{
           {{"history=table:tolls"}, "add servers="},
           {{"history=table:tolls", "servers=/none", "layout=packed"}, "plain"},
           {{"segment_history=table:segments", "servers=/none"}, "needs a file"},
           {{"history=-"}, "cannot be a pipe"},
           {{"servers=localhost:99999"}, "port"},
           {{"servers=me:sesame@localhost"}, "keys of their own"},
           {{"servers=/one,/two,/./one"}, "/one is listed twice"},
           {{"servers=LocalHost,127.0.0.1:3306"}, "listed twice, also as 127.0.0.1:3306"},
           {{"servers=/one,/two", "dbnodes=3"}, "each of the 2 servers"}}) {
    const ProcessResult run = sandbox.run(make_run_command(Arguments{"input=/dev/null"} + arguments));
    EXPECT_EQ(run.status, 2);
    EXPECT_THAT(run.err, AllOf(HasSubstr(cause), Not(HasSubstr("sesame"))));
  }
  EXPECT_THAT(run_db({"list", "--servers", "/one,/one"}).err, HasSubstr("listed twice"));
}

}  // namespace
}  // namespace braid::test
