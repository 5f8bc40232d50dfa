#include "tests/simulation/history_in_memory.h"

#include <deque>
#include <map>
#include <tuple>

#include "dbnode/lookup/query_role.h"
#include "linearroad/schemas/schemas.h"
#include "proto/batch/values.h"
#include "runtime/connectors/file/open_rows.h"

namespace braid::test {
namespace {

namespace history = lr::toll_history;
namespace request = lr::expenditure_requests;

class IdleShard : public Role {
  Step step(Inputs& inputs, Outputs& outputs) override {
    outputs.advance(inputs.frontier());
    return {};
  }
};

class TollsInMemory : public LookupPool {
 public:
  explicit TollsInMemory(const RoleContext& context) : wake_(context.wake) {
    const auto& plan = std::get<QueryPlan>(context.node.role);
    const uint32_t shards = std::get<ShardPlan>(context.plan.nodes[plan.shard_node].role).shards;
    const std::unique_ptr<RowSource> source = open_rows(plan.history.source, history::schema());
    while (const std::optional<Multiarray> batch = source->next()) {
      Multiarray rows(history::schema());
      const Multiplier multiplier(*batch, context.plan.multiplication);
      for (uint32_t copy = 0; copy < context.plan.multiplication.copies; ++copy)
        multiplier.append_copy(copy, 0, batch->size(), rows);
      for (size_t row = 0; row < rows.size(); ++row) {
        if (rows[history::xway][row] % shards != context.node.number) continue;
        tolls_[{rows[history::vid][row], rows[history::day][row], rows[history::xway][row]}] = rows[history::toll][row];
      }
    }
  }

  void connect(const std::string& /*address*/) override {}
  void submit(Multiarray requests) override { in_flight_.push_back(std::move(requests)); }

  std::optional<LookupResult> take() override {
    if (in_flight_.empty()) return std::nullopt;
    wake_();
    if (++poll_count_ % 3 != 0) return std::nullopt;
    const Multiarray requests = in_flight_.front();
    in_flight_.pop_front();
    Answers answers{Multiarray(lr::expenditures::schema())};
    for (size_t row = 0; row < requests.size(); ++row) {
      const auto found =
          tolls_.find({requests[request::vid][row], requests[request::day][row], requests[request::xway][row]});
      if (found == tolls_.end()) continue;
      answers.rows.push_back(requests[request::time][row], requests[request::qid][row], found->second);
      answers.requests.push_back(row);
    }
    return LookupResult{answers};
  }

 private:
  std::function<void()> wake_;
  std::map<std::tuple<uint32_t, int, int>, int64_t> tolls_;
  std::deque<Multiarray> in_flight_;
  int poll_count_ = 0;
};

// Joins with a table that has `g % 3` rows for each `g`, with `w` from 0 up.
class TableInMemory : public LookupPool {
 public:
  TableInMemory(const Schema& output, std::function<void()> wake) : output_(output), wake_(std::move(wake)) {}

  void connect(const std::string& /*address*/) override {}
  void submit(Multiarray requests) override { in_flight_.push_back(std::move(requests)); }

  std::optional<LookupResult> take() override {
    wake_();
    if (++poll_count_ % 3 != 0) return std::nullopt;
    // Every other lookup defers half of its requests.
    const size_t deferred_count = poll_count_ % 2 == 0 ? in_flight_.front().size() / 2 : 0;
    const Multiarray requests = in_flight_.front().slice(0, in_flight_.front().size() - deferred_count);
    in_flight_.front() = in_flight_.front().slice(requests.size(), deferred_count);
    if (deferred_count == 0) in_flight_.pop_front();
    std::vector<uint32_t> request_indexes;
    std::vector<int64_t> numbers;
    for (uint32_t row = 0; row < requests.size(); ++row) {
      for (int64_t w = 0; w < requests.at(get_column(output_, "g").index, row) % 3; ++w) {
        request_indexes.push_back(row);
        numbers.push_back(w);
      }
    }
    Multiarray rows(output_, request_indexes.size());
    for (const ColumnInfo& column : get_named_columns(requests.schema())) {
      copy_column(requests, column, request_indexes, rows, output_.columns[column.index]);
    }
    for (size_t row = 0; row < rows.size(); ++row) set_value(rows, get_column(output_, "w"), row, numbers[row]);
    return LookupResult{{rows, request_indexes}, deferred_count};
  }

 private:
  const Schema& output_;
  std::function<void()> wake_;
  std::deque<Multiarray> in_flight_;
  int poll_count_ = 0;
};

}  // namespace

std::unique_ptr<Role> make_database_role(const RoleContext& context) {
  if (std::holds_alternative<ShardPlan>(context.node.role)) return std::make_unique<IdleShard>();
  const Schema& output = *context.catalog.queries.at(std::get<QueryPlan>(context.node.role).history.function).output;
  if (output.declared)
    return std::make_unique<QueryRole>(context, std::make_unique<TableInMemory>(output, context.wake));
  return std::make_unique<QueryRole>(context, std::make_unique<TollsInMemory>(context));
}

}  // namespace braid::test
