#include "dbnode/lookup/query_role.h"

#include <gmock/gmock.h>

#include "linearroad/plugin/catalog.h"
#include "linearroad/schemas/schemas.h"
#include "runtime/dataflow/node.h"

namespace braid::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::Pair;

// Matches the requests whose QID is even. Completes only the first `max_completed_count` lookups.
struct FakeLookupPool : LookupPool {
  void connect(const std::string& /*address*/) override {}
  void submit(Multiarray requests) override { submitted.push_back(std::move(requests)); }
  std::optional<LookupResult> take() override {
    if (completed_count == max_completed_count) return std::nullopt;
    const std::span qids = submitted.at(completed_count++)[lr::expenditure_requests::qid];
    Answers result{Multiarray(lr::expenditures::schema())};
    for (uint32_t row = 0; row < qids.size(); ++row) {
      if (qids[row] % 2 != 0) continue;
      result.rows.push_back(int32_t{0}, qids[row], int64_t{0});
      result.requests.push_back(row);
    }
    return LookupResult{result};
  }

  std::vector<Multiarray> submitted;
  size_t completed_count = 0;
  size_t max_completed_count = 0;
};

// A query node with two connections and lookup batches of four requests. The test acts as its producer and consumer.
class QueryNode : public testing::Test {
 protected:
  QueryNode() {
    lr::add_functions(catalog);
    const QueryPlan query{.history = {"lr.expenditure"}, .connections = 2, .batch = 4, .skip_fast_forward = true};
    plan.nodes = {{}, {.role = query, .outputs = {{"answers", {{.links = {1}}}}}}, {}};
    plan.links = {{0, 1, "lr.expenditure_requests"}, {1, 2, "lr.expenditures"}};
    node.emplace(role_context.emplace(RoleContext{plan, plan.nodes[1], catalog, counters}), 1,
                 [&](const RoleContext& context) {
                   auto fake_pool = std::make_unique<FakeLookupPool>();
                   pool = fake_pool.get();
                   return std::make_unique<QueryRole>(context, std::move(fake_pool));
                 });
  }

  void send_batch(std::initializer_list<uint32_t> qids, bool fast_forward = false) {
    Multiarray rows(lr::expenditure_requests::schema());
    for (const uint32_t qid : qids) rows.push_back(int32_t{0}, qid, uint32_t{0}, uint16_t{0}, uint8_t{0});
    node->receive({.number = batch_count,
                   .frontier = {batch_count + 1},
                   .metadata = {.sequence = batch_count, .fast_forward = fast_forward},
                   .rows = rows.size(),
                   .block = rows.pack()});
    ++batch_count;
  }

  // Steps the node until it is idle, and returns the batch sequence number and QID of each output row.
  std::vector<std::pair<uint64_t, uint32_t>> run_until_idle() {
    while (node->step().worked) continue;
    node->flush();
    std::vector<std::pair<uint64_t, uint32_t>> output_rows;
    for (const Message& message : node->take_outbox()) {
      if (message.kind != Message::Kind::forward) continue;
      frontier = message.frontier.next_batch;
      if (message.rows == 0) continue;
      const Multiarray rows = Multiarray::unpack(lr::expenditures::schema(), message.rows, message.block);
      for (const uint32_t qid : rows[lr::expenditures::qid]) output_rows.emplace_back(message.metadata.sequence, qid);
    }
    return output_rows;
  }

  Catalog catalog;
  Counters counters;
  Plan plan;
  FakeLookupPool* pool = nullptr;
  std::optional<RoleContext> role_context;
  std::optional<Node> node;
  uint64_t batch_count = 0;
  uint64_t frontier = 0;
};

TEST_F(QueryNode, CombinesInputBatchesAndEmitsOutputPerBatch) {
  send_batch({100, 102}, true);
  send_batch({0, 1, 2});
  send_batch({4, 6, 7, 8, 9, 10});
  send_batch({12});
  EXPECT_THAT(run_until_idle(), IsEmpty());
  ASSERT_EQ(pool->submitted.size(), 2);
  EXPECT_EQ(pool->submitted[1].size(), 4);
  EXPECT_GT(node->get_metrics(false).queued_bytes, 0) << "the last batch stays queued on its link";
  EXPECT_EQ(frontier, 1);

  pool->max_completed_count = 1;
  EXPECT_THAT(run_until_idle(), ElementsAre(Pair(1, 0), Pair(1, 2))) << "only complete batches are sent";
  EXPECT_EQ(frontier, 2);

  pool->max_completed_count = 3;
  EXPECT_THAT(run_until_idle(), ElementsAre(Pair(2, 4), Pair(2, 6), Pair(2, 8), Pair(2, 10), Pair(3, 12)));
  EXPECT_EQ(frontier, 4);
  EXPECT_THAT(counters, ElementsAre(Pair("skipped_fast_forward_requests", 2), Pair("unmatched_requests", 3)));
}

}  // namespace
}  // namespace braid::test
