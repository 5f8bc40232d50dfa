#include <gmock/gmock.h>

#include "coordinator/config/slurm.h"
#include "runtime/os/provenance.h"
#include "tests/coordinator/planning.h"

namespace braid::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// Planning connects to no host, so these hosts need not exist.
class ClusterPlan : public testing::Test {
 protected:
  Arguments make_arguments(const std::string& text, const Arguments& more = {}) const {
    return Arguments{"input=-", "history=/elsewhere/history.csv", "data=/data",
                     "hosts=" + directory.write("hosts", text)} +
           more;
  }

  static Arguments get_stage_hosts(const Plan& plan, const std::string& stage) {
    Arguments hosts;
    for (const NodePlan& node : plan.nodes) {
      if (node.stage == stage) hosts.push_back(node.host);
    }
    return hosts;
  }

  ScratchDirectory directory;
};

TEST_F(ClusterPlan, DistributesStagesBySlotsAndKeepsReaderAndWritersLocal) {
  const Plan plan =
      load_plan(get_deploy_path(), make_arguments("[{name: x, slots: 12}, {name: y, slots: 4}]", {"dbnodes=2"}));
  const Arguments workers = get_stage_hosts(plan, "roads");
  EXPECT_EQ(std::ranges::count(workers, "x"), 6);
  EXPECT_EQ(std::ranges::count(workers, "y"), 2);
  EXPECT_THAT(get_stage_hosts(plan, "history"), ElementsAre("x", "y"));
  EXPECT_EQ(get_stage_hosts(plan, "spent"), get_stage_hosts(plan, "history"));
  for (const char* stage : {"events", "tolls"}) EXPECT_THAT(get_stage_hosts(plan, stage), ElementsAre(get_host_name()));
}

TEST_F(ClusterPlan, PlacesShardsIndependentlyOfOtherStages) {
  for (const char* workers : {"workers=1", "workers=2", "workers=7"}) {
    const Plan plan = load_plan(get_deploy_path(), make_arguments("x y z", {"dbnodes=4", workers}));
    EXPECT_THAT(get_stage_hosts(plan, "history"), ElementsAre("x", "y", "z", "x"));
  }
}

TEST_F(ClusterPlan, AppliesPlacementAndPerHostDataDirectories) {
  const Plan plan = load_plan(get_deploy_path(),
                              make_arguments("hosts: [{name: x, slots: 1}, {name: y, slots: 0, data: [/d1, /d2]}]\n"
                                             "place: {history: [y, x], tolls: y, by_xway: localhost}",
                                             {"dbnodes=3", "workers=2"}));
  EXPECT_THAT(get_stage_hosts(plan, "roads"), ElementsAre("x", "x"));
  EXPECT_THAT(get_stage_hosts(plan, "tolls"), ElementsAre("y"));
  EXPECT_THAT(get_stage_hosts(plan, "by_xway"), ElementsAre(get_host_name()));
  Arguments directories;
  for (const NodePlan& node : plan.nodes) {
    if (const auto* shard = std::get_if<ShardPlan>(&node.role)) directories.push_back(node.host + shard->data);
  }
  EXPECT_THAT(directories, ElementsAre("y/d1", "x/data", "y/d2"));
}

TEST_F(ClusterPlan, AcceptsEveryHostListSyntax) {
  const auto workers = [](const Arguments& assignments) {
    Arguments hosts = get_stage_hosts(load_plan(get_deploy_path(), assignments), "roads");
    std::ranges::sort(hosts);
    return hosts;
  };
  for (const char* text : {"x\ny\n", "\xef\xbb\xbf# ours\r\nx  # new\r\n\r\nme@y", "x\n# z\ny\n", "x\r# z\ry\r", "x, y",
                           "- x\n- y\n", "hosts: x y", "hosts:\n- name: x\n- {address: y}\n"}) {
    EXPECT_THAT(workers(make_arguments(text)), ElementsAre("x", "y")) << text;
  }
  EXPECT_THAT(workers({"input=-", "hosts=x,y"}), ElementsAre("x", "y"));
  EXPECT_THAT(workers({"input=-", "hosts=x", "hosts=y"}), ElementsAre("x", "y"));
  EXPECT_THAT(workers({"input=-", "hosts=localhost"}), ElementsAre(get_host_name()));
  const std::string topology =
      directory.write("own.yaml", read_file(get_deploy_path()) + "hosts: [x, y]\nplace: {roads: y}\n");
  EXPECT_THAT(get_stage_hosts(load_plan(topology, {"input=-"}), "roads"), ElementsAre("y", "y"));
  EXPECT_THAT(
      get_stage_hosts(load_plan(get_deploy_path(), {"input=-", "hosts=" + get_deploy_path("hosts.yaml")}), "roads"),
      testing::IsSupersetOf({"node1", "node2", "disks"}));
}

TEST_F(ClusterPlan, RejectsInvalidSettingsWithSourceLocation) {
  const std::vector<std::pair<std::string, std::string>> error_cases{
      {"[x, x]", "hosts:1:5: x is listed twice"},
      {"[-oProxyCommand=x]", "cannot name a host"},
      {"['x;y']", "cannot name a host"},
      {"[]", "lists no host"},
      {"place: {roads: x}", "unknown host \"x\""},
      {"[{name: x, slot: 2}]", "did you mean \"slots\""},
      {"[{name: x, slots: 0}]", "no host has a slot"},
      {"[{name: x, data: ssd}]", "a path from /"},
      {"{hosts: x, place: {road: x}}", "did you mean \"roads\""},
      {"{hosts: x, place: {spent: x}}", "place history instead"},
      {"{hosts: x, place: {events: x}}", "standard input must stay"},
      {"{hosts: x, network: {ports: 9-1}}", "a range"},
      {"{hosts: x, network: {patience: 5}}", "with its unit"}};
  for (const auto& [text, message] : error_cases)
    EXPECT_THAT(get_plan_error(get_deploy_path(), make_arguments(text)), HasSubstr(message));
  EXPECT_THAT(get_plan_error(get_deploy_path(), {"input=/elsewhere/cars.csv", "hosts=x", "multiply=2"}),
              HasSubstr("add strides="));
}

TEST(Slurm, ParsesRunLengthEncodedCounts) {
  EXPECT_THAT(parse_slurm_counts("72(x2),36"), ElementsAre(72, 72, 36));
  EXPECT_THAT(parse_slurm_counts("many"), ElementsAre());
}

}  // namespace
}  // namespace braid::test
