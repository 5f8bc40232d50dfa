#include <gmock/gmock.h>

#include "coordinator/inspect/top_formats.h"
#include "coordinator/planner/roles.h"
#include "coordinator/report/summary.h"
#include "tests/coordinator/planning.h"

namespace braid::test {
namespace {

using testing::HasSubstr;

// Two seconds of a run in which every node is idle, unless the test calls `set_load`.
class BottleneckTest : public testing::Test {
 protected:
  BottleneckTest() {
    before.nodes.resize(plan.nodes.size());
    after.phase = control::Overview::Phase::running;
    after.nodes.resize(plan.nodes.size(), {.state = control::NodeView::State::running});
    for (const NodePlan& node : plan.nodes) set_load(node.name, 0.01, 0);
  }

  control::NodeView& get_view(const std::string& node) { return after.nodes[find_node(plan, node)]; }

  void set_load(const std::string& node, double working, double awaiting_credit, uint64_t queued_bytes = 0) {
    get_view(node).metrics = {.queued_bytes = queued_bytes,
                              .working_ns = static_cast<int64_t>(2e9 * working),
                              .awaiting_input_ns = static_cast<int64_t>(2e9 * (1 - working - awaiting_credit)),
                              .awaiting_credit_ns = static_cast<int64_t>(2e9 * awaiting_credit)};
  }

  std::string get_bottleneck() const {
    const Activity activity(plan, before, after);
    return activity.bottleneck ? plan.nodes[activity.bottleneck->node].name : "none";
  }

  static constexpr uint64_t full_queue_bytes = 8 << 20;
  const Plan plan = load_plan(get_deploy_path(), {"input=-", "history=generate:xways=1", "data=/data", "workers=2"});
  control::Overview before;
  control::Overview after;
};

TEST_F(BottleneckTest, ReportsNoBottleneckUnderLowLoad) {
  set_load("roads.0", 0.3, 0);
  EXPECT_EQ(get_bottleneck(), "none");
}

TEST_F(BottleneckTest, ReportsSlowWorkerInsteadOfDownstreamZip) {
  set_load("events", 0.1, 0.9);
  set_load("by_xway", 0.1, 0.9, full_queue_bytes);
  set_load("roads.0", 0.05, 0.95);
  set_load("roads.1", 0.9, 0, full_queue_bytes);
  set_load("balances", 0.01, 0, full_queue_bytes);
  EXPECT_EQ(get_bottleneck(), "roads.1");
}

TEST_F(BottleneckTest, ReportsIdleNodeBlockedOnDatabase) {
  set_load("events", 0.02, 0.98);
  for (const char* node : {"by_xway", "roads.0", "roads.1"}) set_load(node, 0.05, 0.95, full_queue_bytes);
  set_load("spent", 0.01, 0, full_queue_bytes);
  EXPECT_EQ(get_bottleneck(), "spent.0");
}

TEST_F(BottleneckTest, ReportsFirstNodeWithLowestBatchSequence) {
  for (control::NodeView& node : after.nodes) node.metrics.batch_sequence = 7;
  for (const char* node : {"events", "by_xway", "roads.0"}) get_view(node).metrics.batch_sequence = 90;
  EXPECT_EQ(format_wait_reason(plan, after), "waiting for roads.1");
}

TEST(Progress, FormatsEventTimeByColumnType) {
  const auto format_at = [](const Plan& plan, int64_t time) {
    control::Overview overview{.phase = control::Overview::Phase::running};
    overview.nodes.resize(plan.nodes.size(), {.metrics = {.time = time}});
    return format_progress(plan, overview);
  };
  EXPECT_THAT(format_at(load_plan(get_deploy_path(), {"input=-"}), 725), testing::StartsWith("minute 12: "));
  EXPECT_THAT(format_at(load_plan(BRAID_SOURCE_DIR "/examples/market/means.yaml", {"input=-"}), 1'709'285'491'500'000),
              testing::StartsWith("2024-03-01T09:31:31Z: "));
}

TEST_F(BottleneckTest, FitsTableToTerminalByDroppingLowPriorityColumns) {
  get_view("roads.1").metrics.rows_in = 2'460'000;
  const Activity activity(plan, before, after);
  for (size_t width = 30; width <= 200; ++width) {
    const TopText text = format_top_text(plan, activity, width);
    for (const std::string& line : text.nodes) ASSERT_LE(line.size(), width);
    ASSERT_THAT(text.nodes[find_node(plan, "roads.1")], HasSubstr("1.23M"));
  }
  EXPECT_THAT(format_top_text(plan, activity, 200).heading.back(), HasSubstr("HOST"));
}

}  // namespace
}  // namespace braid::test
