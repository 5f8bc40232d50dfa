#include "dbnode/call/procedures.h"

#include <gmock/gmock.h>

#include <format>

#include "linearroad/plugin/catalog.h"
#include "linearroad/validator/expected_answers.h"
#include "proto/detail/format_text.h"
#include "runtime/formats/csv/formatter.h"
#include "tests/support/cases.h"
#include "tests/support/files.h"
#include "tests/support/random_traffic.h"

namespace braid::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::Pair;

// The procedures of linearroad/sql, in a real server.
class Sql : public testing::Test {
 protected:
  Sql() { lr::add_functions(catalog); }

  Procedures& start(const std::string& history = "", const std::string& engine = "MEMORY", uint32_t batch = 1000) {
    procedures.reset();
    CallPlan call{.function = "lr.expressways_in_sql", .engine = engine, .batch = batch, .data = scratch.path()};
    if (!history.empty()) call.history = {"lr.expenditure", scratch.write("history.csv", history), "plain"};
    node.role = call;
    procedures = std::make_unique<Procedures>(Plan{}, node, catalog, ServerFiles{}, [](const std::string&) {});
    return *procedures;
  }

  Connection& get_connection() { return (procedures ? *procedures : start()).get_connection(); }
  void insert_rows(const std::string& table, const std::string& rows) {
    get_connection().execute(std::format("INSERT INTO {} VALUES {}", table, rows));
  }
  void call(const std::string& procedure) { get_connection().execute("CALL " + procedure); }

  // Returns the result rows, sorted, with spaces between the values.
  std::vector<std::string> select(const std::string& query) {
    std::vector<std::string> rows;
    get_connection().select("SELECT " + query, [&](const SqlRow& row) {
      std::string& text = rows.emplace_back(row.bytes(0));
      for (size_t column = 1; column < row.columns(); ++column)
        text += " " + (row.is_null(column) ? "-" : row.bytes(column));
    });
    std::ranges::sort(rows);
    return rows;
  }

  // Inserts a row into `reports` with `vid` as both its n and its vid. Columns missing from `values` are 0.
  void insert_report(int vid, std::map<std::string, int> values) {
    values.insert({{"n", vid}, {"vid", vid}});
    for (const char* column : {"road", "speed", "seg", "lane", "pos", "irregular", "enters", "was_stopped",
                               "reports_in_place", "earlier_reports", "earlier_speed", "standing_quote"}) {
      values.emplace(column, 0);
    }
    std::vector<std::string> assignments;
    for (const auto& [column, value] : values) assignments.push_back(std::format("{} = {}", column, value));
    get_connection().execute(std::format("INSERT INTO reports SET {}", join_text(assignments, ", ")));
  }

  ScratchDirectory scratch;
  Catalog catalog;
  NodePlan node;
  std::unique_ptr<Procedures> procedures;
};

TEST_F(Sql, PairReportsFindsThePreviousReportWithinSixtySeconds) {
  insert_rows("vehicles", "(3,1,120,5,1,70,3,1,20,8), (3,2,90,5,1,70,4,2,40,8), (3,3,89,5,1,70,4,1,20,8)");
  insert_rows(
      "input",
      "(0,0,150,1,9,1,1,1,5,70), (1,0,150,2,9,1,2,1,5,70), (2,0,150,3,9,1,1,1,100,70), (3,0,150,1,9,1,1,1,6,0)");
  call("pair_reports(150)");
  EXPECT_THAT(select("n, seg, enters, was_stopped, reports_in_place, earlier_reports, earlier_speed, standing_quote "
                     "FROM reports"),
              ElementsAre("0 5 0 0 4 1 20 8", "1 5 0 1 1 0 0 8", "2 99 1 0 1 0 0 0"));
  EXPECT_THAT(procedures->get_counters(), ElementsAre(Pair("irregular_reports", 2)));
}

TEST_F(Sql, CountVisitsAveragesTheFirstSixReportsOfEach) {
  insert_rows("minute_statistics", "(0,0,2,2,1800)");
  insert_report(1, {{"speed", 7}});
  insert_report(2, {{"speed", 21}, {"earlier_reports", 1}, {"earlier_speed", 10}});
  insert_report(3, {{"speed", 99}, {"earlier_reports", 6}, {"earlier_speed", 120}});
  call("count_visits(2)");
  EXPECT_THAT(select("cars, sixtieths FROM minute_statistics"), ElementsAre(std::format("3 {}", 420 + 930 + 1200)));
}

TEST_F(Sql, NoteStopsEndsStopAtNextReportAndIgnoresRamps) {
  insert_rows("stops", "(0,1,0,1,0,90,119), (0,1,0,1,0,60,89)");
  insert_report(1, {{"was_stopped", 1}, {"reports_in_place", 4}, {"lane", 1}});
  insert_report(2, {{"reports_in_place", 4}, {"lane", 4}});
  insert_report(3, {{"reports_in_place", 3}, {"lane", 2}});
  call("note_stops(100)");
  EXPECT_THAT(select("vid, first_second, last_second FROM stops"), ElementsAre("1 100 129", "1 60 89", "1 90 99"));
}

TEST_F(Sql, ChargeAndNotifyAndMoveVehiclesUseQuotedToll) {
  insert_rows("segments", "(0,1,30,53,18,NULL), (0,2,30,53,0,4)");
  insert_report(1, {{"enters", 1}, {"seg", 1}, {"standing_quote", 8}});
  insert_report(2, {{"enters", 1}, {"seg", 2}});
  insert_report(3, {{"enters", 1}, {"seg", 3}});
  insert_report(4, {{"enters", 1}, {"seg", 2}, {"lane", 4}, {"standing_quote", 2}});
  insert_report(5, {{"seg", 1}, {"standing_quote", 50}, {"speed", 9}, {"earlier_reports", 6}, {"earlier_speed", 60}});
  call("charge_and_notify(7)");
  EXPECT_THAT(select("vid, toll FROM charges"), ElementsAre("1 8", "4 2"));
  EXPECT_THAT(select("vid, time, lav, toll FROM toll_answers"), ElementsAre("1 7 30 18", "2 7 30 0", "3 7 -1 0"));
  EXPECT_THAT(select("vid, seg FROM accident_answers"), ElementsAre("2 4"));
  call("move_vehicles(7)");
  EXPECT_THAT(select("vid, quote, visit_reports, visit_speed FROM vehicles"),
              ElementsAre("1 18 1 0", "2 0 1 0", "3 0 1 0", "4 0 1 0", "5 50 6 60"));
}

TEST_F(Sql, FindAccidentsRequiresTwoStopsAtSamePositionAndSecond) {
  insert_rows("accidents", "(0,9)");
  insert_rows("stops", "(0,1,1,1,5,31,60), (0,2,1,1,5,60,89)");
  insert_rows("stops", "(0,3,2,1,5,30,59), (0,4,2,1,5,59,88)");
  insert_rows("stops", "(0,5,3,1,5,70,99), (0,6,3,2,5,70,99)");
  insert_rows("stops", "(0,7,4,1,5,70,99), (0,8,4,1,5,80,79)");
  call("find_accidents(1)");
  EXPECT_THAT(select("seg FROM accidents"), ElementsAre("1"));
}

TEST_F(Sql, AverageSpeedsIsExactAndRoundsTowardZero) {
  insert_rows("minute_statistics", "(0,1,0,3,7180), (0,1,1,3,7180), (0,1,2,3,7240), (0,2,0,2,-180)");
  // Below 40 by one part in 10^21.
  insert_rows("minute_statistics", "(0,3,0,999999999,2399999997599), (0,3,1,1000000000,2400000000001)");
  call("average_speeds()");
  EXPECT_THAT(select("seg, lav FROM segments"), ElementsAre("1 40", "2 -1", "3 39"));
}

TEST_F(Sql, SetTollsChargesCongestionUnlessAnAccidentIsAhead) {
  insert_rows("segments", "(0,10,39,0,0,NULL), (0,11,40,0,0,NULL), (0,12,39,0,0,NULL), (0,0,39,0,0,NULL)");
  insert_rows("minute_statistics", "(0,10,4,53,0), (0,11,4,53,0), (0,12,4,50,0), (0,12,3,90,0), (0,0,4,90,0)");
  insert_rows("accidents", "(0,1), (0,2), (1,98)");
  call("set_tolls(4)");
  EXPECT_THAT(
      select("road, seg, toll, accident_seg FROM segments"),
      ElementsAre("0 0 0 1", "0 1 0 1", "0 10 18 -", "0 11 0 -", "0 12 0 -", "0 2 0 2", "1 98 0 98", "1 99 0 98"));
}

TEST_F(Sql, BeginMinuteEvictsExpiredState) {
  insert_rows("minute_statistics", "(0,1,4,1,600), (0,1,5,1,1200)");
  insert_rows("vehicles", "(0,1,539,0,0,0,1,1,0,0), (0,2,540,0,0,0,1,1,0,0)");
  call("begin_minute(10)");
  EXPECT_THAT(select("lav FROM segments"), ElementsAre("20"));
  EXPECT_THAT(select("vid FROM vehicles"), ElementsAre("2"));
  EXPECT_THAT(select("minute FROM clock"), ElementsAre("10"));
}

TEST_F(Sql, AnswerBalancesSeesOnlyEarlierChargesAndSettleChargesKeepsAll) {
  insert_rows("accounts", "(1,100)");
  insert_rows("charges", "(0,1,2), (2,1,8), (3,2,18)");
  insert_rows("input", "(1,2,0,1,0,0,0,0,0,-1), (4,2,0,9,0,0,0,0,0,5)");
  call("answer_balances()");
  EXPECT_THAT(select("qid, balance FROM balance_answers"), ElementsAre("4294967295 102", "5 0"));
  call("settle_charges()");
  EXPECT_THAT(select("* FROM accounts"), ElementsAre("1 110", "2 18"));
  EXPECT_THAT(select("* FROM charges"), IsEmpty());
}

TEST_F(Sql, AnswerExpendituresCountsSkippedAndUnmatchedRequests) {
  const std::string requests = "(0,3,0,1,0,2,0,0,3,7), (1,3,0,1,0,0,0,0,3,8)";
  insert_rows("input", requests);
  call("answer_expenditures(2)");
  call("add_to_counter('skipped_expenditure_requests', 3)");
  EXPECT_THAT(procedures->get_counters(), ElementsAre(Pair("skipped_expenditure_requests", 5)));

  start("1,3,2,17\n");
  insert_rows("input", requests);
  call("answer_expenditures(2)");
  EXPECT_THAT(select("qid, toll FROM expenditure_answers"), ElementsAre("7 17"));
  EXPECT_THAT(procedures->get_counters(), ElementsAre(Pair("unmatched_requests", 1)));
}

TEST_F(Sql, TakeInputMatchesValidatorOnIrregularTrafficInEveryEngine) {
  uint64_t seed = 0;
  for (const auto& [engine, batch] : {std::pair("MEMORY", 1000), {"MEMORY", 7}, {"MyISAM", 1000}, {"InnoDB", 1000}}) {
    const RandomTraffic traffic(++seed);
    std::string answers;
    start(std::string(CsvFormatter().format(traffic.history)), engine, batch);
    for (const Multiarray& output : procedures->take(traffic.events)) answers += CsvFormatter().format(output);
    EXPECT_EQ(normalize_answers(answers),
              normalize_answers(lr::validator::format_expected_answers(traffic.events, &traffic.history)))
        << engine << ", seed " << seed;
    EXPECT_THAT(select("engine FROM information_schema.tables WHERE table_name = 'vehicles'"), ElementsAre(engine));
  }
}

}  // namespace
}  // namespace braid::test
