#include <format>

#include "tests/system/runs.h"

// The topologies of deploy/ besides the main one.
namespace braid::test {
namespace {

class Topologies : public Runs {
 protected:
  ProcessResult run(const std::string& topology, const Arguments& arguments, const Arguments& environment = {}) {
    return sandbox.run(environment + Arguments{"braid", "run", get_deploy_path(topology), "--out=out", "--overwrite"} +
                       arguments);
  }

  void expect_answers(const std::string& topology, const Case& files, const Arguments& arguments,
                      const Arguments& environment = {}) {
    const Arguments sources{"input=" + files.input, "history=" + files.history};
    const ProcessResult finished = run(topology, sources + arguments, environment);
    ASSERT_EQ(finished.status, 0) << finished.err;
    EXPECT_EQ(read_answers(), read_expected(files)) << testing::PrintToString(arguments);
  }
};

class EveryCaseOfTypes0To3 : public Topologies, public testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override {
    const std::optional<Case> found = find_case(GetParam());
    if (!found) GTEST_SKIP() << "BRAID_MITSIM_CASE does not name this case's directory";
    files = *found;
  }

  Case files;
};

TEST_P(EveryCaseOfTypes0To3, PassesInSql) { expect_answers("linear-road-sql.yaml", files, {"dbnodes=2"}); }

TEST_P(EveryCaseOfTypes0To3, PassesInSqlOnOracleMySql) {
  const char* oracle = std::getenv("BRAID_ORACLE_MYSQLD");
  if (oracle == nullptr) GTEST_SKIP() << "BRAID_ORACLE_MYSQLD does not name Oracle's mysqld";
  expect_answers("linear-road-sql.yaml", files, {}, {std::format("BRAID_MYSQL_SERVER={}", oracle)});
}

TEST_P(EveryCaseOfTypes0To3, PassesInTheNaivePlan) { expect_answers("linear-road-naive.yaml", files, {}); }

Arguments list_cases_of_types_0_to_3() {
  Arguments names = list_case_names();
  std::erase(names, "travel_time");
  return names;
}

INSTANTIATE_TEST_SUITE_P(Cases, EveryCaseOfTypes0To3, testing::ValuesIn(list_cases_of_types_0_to_3()),
                         [](const auto& test) { return test.param; });

TEST_F(Topologies, SqlRunsWithThesisSettingsAndLeavesNoFiles) {
  expect_answers("linear-road-sql.yaml", charging, {"batch=1", "engine=myisam", "window_rows=7", "data=data"});
  EXPECT_TRUE(std::filesystem::is_empty(sandbox / "data"));
}

TEST_F(Topologies, SqlValidatesWhenMultipliedAndCountsSkippedRequests) {
  const std::string source = "generate:xways=1,minutes=4,rows=asked";
  ASSERT_EQ(run("linear-road-sql.yaml", {"input=" + source, "history=" + source, "multiply=3", "dbnodes=2"}).status, 0);
  EXPECT_GT(read_report()["counters"]["skipped_travel_requests"], 0);
  const ProcessResult validation_result =
      sandbox.run({"braid", "lr", "validate", "--input", source, "--history", source, "out"});
  EXPECT_EQ(validation_result.status, 0) << validation_result.out << validation_result.err;
}

TEST_F(Topologies, SqlRestartsAfterServerCrash) {
  const std::string source = "generate:xways=1,minutes=5";
  const std::unique_ptr<Command> sql = sandbox.start(
      {"braid", "run", get_deploy_path("linear-road-sql.yaml"), "--out=out", "input=" + source, "pace=100"});
  ASSERT_TRUE(
      wait_until([&] { return exists(sandbox / "out/tolls.csv") && file_size(sandbox / "out/tolls.csv") > 0; }));
  kill(get_process_id("--datadir"), SIGKILL);
  ASSERT_EQ(sql->finish().status, 0) << sql->err();
  ASSERT_EQ(read_report()["incidents"].size(), 1);
  EXPECT_EQ(read_report()["incidents"][0]["window"], 0);
  EXPECT_THAT(sandbox.run({"braid", "lr", "validate", "--input", source, "out"}).out, HasSubstr(": correct;"));
}

TEST_F(Topologies, TheNaivePlanHasAWorkerForEachExpressway) {
  const ProcessResult plan = sandbox.run(
      {"braid", "plan", get_deploy_path("linear-road-naive.yaml"), "input=generate:xways=3,minutes=1", "multiply=4"});
  EXPECT_THAT(plan.out, AllOf(HasSubstr("roads.11 "), Not(HasSubstr("roads.12 ")), Not(HasSubstr("tolls.1 "))));
  EXPECT_THAT(run("linear-road-naive.yaml", {"input=-"}).err, HasSubstr("give a number in place of per_key"));
}

TEST_F(Topologies, DailyExpenditureSkipsOtherRowTypes) {
  Case files = with_history;
  files.input = sandbox.write("input.csv", read_file(files.input) + "0,9,1,50,0,1,0,1,5280,-1,-1,-1,-1,-1,-1\n");
  expect_answers("daily-expenditure.yaml", files, {"dbnodes=2", "layout=plain", "batch=1"});
  EXPECT_EQ(read_report()["counters"], nlohmann::json({{"skipped_rows_of_other_types", 1}, {"unmatched_requests", 3}}));
}

}  // namespace
}  // namespace braid::test
