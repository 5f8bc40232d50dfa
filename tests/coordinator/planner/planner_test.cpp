#include <gmock/gmock.h>

#include <format>
#include <set>

#include "tests/coordinator/planning.h"

namespace braid::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class LinearRoadPlan : public testing::Test {
 protected:
  void build_plan(const Arguments& assignments, uint32_t cpus = 2) {
    plan = load_plan(get_deploy_path(), Arguments{"input=" + input, "data=/data"} + assignments, cpus);
  }

  const NodePlan& get_node(const std::string& name) const {
    return plan.nodes.at(std::ranges::find(plan.nodes, name, &NodePlan::name) - plan.nodes.begin());
  }

  size_t count_nodes(const std::string& stage) const { return std::ranges::count(plan.nodes, stage, &NodePlan::stage); }

  Arguments get_producers(const std::string& name) const {
    Arguments names;
    for (const LinkPlan& link : plan.links) {
      if (plan.nodes[link.to].name == name) names.push_back(plan.nodes[link.from].name);
    }
    return names;
  }

  ScratchDirectory directory;
  std::string input =
      directory.write("input.csv", "0,0,41,30,2,0,0,0,0,-1,-1,-1,-1,-1,-1\n2,0,41,0,0,0,0,0,0,6,0,0,0,0,0\n");
  std::string history = directory.write("history.csv", "99,1,0,5\n");
  Plan plan;
};

TEST_F(LinearRoadPlan, PrunesStagesWithoutHistory) {
  build_plan({"workers=2"});
  Arguments names;
  for (const NodePlan& planned : plan.nodes) names.push_back(planned.name);
  EXPECT_THAT(names,
              ElementsAre("events.0", "by_xway.0", "roads.0", "roads.1", "tolls.0", "accidents.0", "balances.0"));
  for (const OutputPlan& output : get_node("roads.0").outputs) {
    EXPECT_EQ(output.exchanges.empty(), output.name.ends_with("_requests")) << output.name;
  }
}

TEST_F(LinearRoadPlan, AddsServerAndQueryNodesPerShard) {
  build_plan({"history=" + history, "segment_history=" + history, "workers=2", "dbnodes=3", "connections=7"});
  EXPECT_THAT(std::vector({count_nodes("history"), count_nodes("spent"), count_nodes("trips")}), ElementsAre(3, 3, 3));
  const auto& spent = std::get<QueryPlan>(get_node("spent.2").role);
  const auto& trips = std::get<QueryPlan>(get_node("trips.2").role);
  EXPECT_EQ(plan.nodes[spent.shard_node].name, "history.2");
  EXPECT_EQ(trips.shard_node, spent.shard_node);
  EXPECT_EQ(spent.connections + trips.connections, 7);
  EXPECT_EQ(std::get<ShardPlan>(get_node("history.2").role).histories.size(), 2);
  EXPECT_THAT(get_producers("spent.2"), ElementsAre("roads.0", "roads.1"));
  EXPECT_THAT(get_producers("history.2"), ElementsAre());
}

TEST_F(LinearRoadPlan, MergesAndZipsInTwoLayersFromNineWorkers) {
  build_plan({"workers=8"});
  EXPECT_EQ(count_nodes("tolls"), 1);
  build_plan({"workers=9"});
  EXPECT_THAT(get_producers("balances.0"), ElementsAre("balances.1", "balances.2", "balances.3"));
  EXPECT_THAT(get_producers("balances.2"), ElementsAre("roads.3", "roads.4", "roads.5"));
  EXPECT_EQ(std::get<MergerPlan>(get_node("balances.2").role).combine, "lr.sum_balance");
  EXPECT_EQ(get_writer(get_node("balances.2")), nullptr);
  EXPECT_EQ(get_writer(get_node("balances.0"))->deadline_ms, 5000);
  build_plan({"workers=9", "layers=1"});
  EXPECT_EQ(get_producers("tolls.0").size(), 9);
}

TEST_F(LinearRoadPlan, LinksEachWorkerToFirstLayerOnce) {
  for (const size_t workers : {9, 10, 17, 150}) {
    build_plan({std::format("workers={}", workers)});
    Arguments linked_workers;
    for (const std::string& merger : get_producers("tolls.0")) linked_workers = linked_workers + get_producers(merger);
    EXPECT_EQ(linked_workers.size(), workers);
    EXPECT_EQ(std::set(linked_workers.begin(), linked_workers.end()).size(), workers);
  }
}

TEST_F(LinearRoadPlan, ScalesAutoSettingsWithCpuCount) {
  build_plan({}, 1);
  EXPECT_EQ(count_nodes("roads"), 1);
  build_plan({});
  EXPECT_EQ(count_nodes("roads"), 1);
  build_plan({"multiply=8"});
  EXPECT_EQ(count_nodes("roads"), 2);
  build_plan({}, 64);
  EXPECT_GT(count_nodes("roads"), 16);
  EXPECT_GT(count_nodes("by_xway"), 1);
  EXPECT_GT(std::get<ReaderPlan>(get_node("events.0").role).parse_threads, 1);
}

TEST_F(LinearRoadPlan, DividesCreditOverWideExchangesUnlessConfigured) {
  build_plan({});
  const uint64_t narrow = plan.links[1].credit_bytes;
  build_plan({"workers=100"});
  EXPECT_LT(plan.links[1].credit_bytes, narrow);
  EXPECT_GE(plan.links[1].credit_bytes, 1 << 20);
  build_plan({"workers=100", "credit_bytes=1"});
  for (const LinkPlan& link : plan.links) ASSERT_EQ(link.credit_bytes, 1);
}

TEST_F(LinearRoadPlan, AppliesRatingParameters) {
  build_plan({"history=" + history, "pace=1.5", "pace_from=169", "store=paced", "fast_forward_queries=false",
              "emit_decimals=0", "window_rows=010"});
  const auto& reader = std::get<ReaderPlan>(get_node("events.0").role);
  EXPECT_EQ(reader.pace, 1.5);
  EXPECT_EQ(reader.pace_from, 169);
  EXPECT_EQ(reader.max_batch_rows, 10);
  EXPECT_EQ(get_writer(get_node("tolls.0"))->store, Store::paced);
  EXPECT_EQ(get_writer(get_node("tolls.0"))->emit_decimals, 0);
  EXPECT_TRUE(std::get<QueryPlan>(get_node("spent.0").role).skip_fast_forward);
}

TEST_F(LinearRoadPlan, AcceptsKeywordsInAnyCase) {
  build_plan({"workers=AUTO", "store=None", "checkpoint=OFF", "bad_rows=Skip"});
  EXPECT_EQ(get_writer(get_node("tolls.0"))->store, Store::none);
  EXPECT_FALSE(plan.recovery.takes_checkpoints());
  EXPECT_TRUE(std::get<ReaderPlan>(get_node("events.0").role).skip_bad_rows);
}

TEST_F(LinearRoadPlan, SizesUnpacedBatchToFourMebibytes) {
  build_plan({});
  EXPECT_EQ(std::get<ReaderPlan>(get_node("events.0").role).max_batch_rows, (4 << 20) / 19);
  build_plan({"pace=1"});
  EXPECT_EQ(std::get<ReaderPlan>(get_node("events.0").role).max_batch_rows, 131'072);
}

TEST_F(LinearRoadPlan, CollectsRepeatedInputsIntoList) {
  build_plan({"input=-", "input=generate:xways=1"});
  EXPECT_THAT(std::get<ReaderPlan>(get_node("events.0").role).inputs, ElementsAre(input, "-", "generate:xways=1"));
}

TEST_F(LinearRoadPlan, DerivesStridesFromInputAndHistoriesUnlessConfigured) {
  build_plan({"history=" + history, "multiply=4"});
  EXPECT_EQ(plan.multiplication.strides, (Strides{{"VID", 100}, {"XWay", 3}, {"QID", 7}}));
  build_plan({"multiply=4", "strides=VID: 500"});
  EXPECT_EQ(plan.multiplication.strides, (Strides{{"VID", 500}, {"XWay", 3}, {"QID", 7}}));
  build_plan({"input=-", "multiply=4", "strides=VID:500,XWay:8,QID:9"});
  EXPECT_EQ(plan.multiplication.strides, (Strides{{"VID", 500}, {"XWay", 8}, {"QID", 9}}));
}

TEST_F(LinearRoadPlan, RejectsInvalidParameters) {
  const std::vector<std::pair<Arguments, std::string>> error_cases{
      {{"wokers=3"}, R"(wokers=3: unknown parameter "wokers"; did you mean "workers"?)"},
      {{"cars.csv"}, "write NAME=VALUE"},
      {{"workers=0"}, R"(workers=0: workers is "0"; it must be a whole number from 1 to)"},
      {{"workers=2", "workers=3"}, "workers is a list; it must be a single value"},
      {{"workers=2040"}, "more than 2048 nodes"},
      {{"dbnodes=two"}, R"(dbnodes is "two")"},
      {{"pace=nan"}, "it must be a number, 0 or more"},
      {{"pace_from=3"}, "pace_from needs a pace"},
      {{"store=some"}, "it must be one of all, paced, none"},
      {{"layout=tight"}, R"(layout is "tight")"},
      {{"fast_forward_queries=maybe"}, "it must be true or false"},
      {{"history=/no/such.csv"}, "cannot read /no/such.csv: No such file"},
      {{"history=" + directory.path().string()}, "is a directory"},
      {{"input=" + input}, "given twice"},
      {{"input=-", "multiply=2"}, "standard input can be read only once, so its strides must be configured"},
      {{"multiply=30000"}, "would take XWay past 65535"},
      {{"strides=vid:5"}, R"(did you mean "VID"?)"},
      {{"strides=VID:x"}, "strides=VID:x: "}};
  for (const auto& [assignments, message] : error_cases) {
    EXPECT_THAT(get_plan_error(get_deploy_path(), Arguments{"input=" + input} + assignments), HasSubstr(message));
  }
  EXPECT_THAT(get_plan_error(get_deploy_path(), {}), HasSubstr("input is required; add input=..."));
}

}  // namespace
}  // namespace braid::test
