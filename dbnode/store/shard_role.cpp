#include "dbnode/store/shard_role.h"

#include <format>

#include "dbnode/mysql/connection.h"
#include "dbnode/store/loader.h"
#include "dbnode/store/server_files.h"
#include "dbnode/store/shard_address.h"

namespace braid {
namespace {

constexpr int64_t poll_interval_ns = 200 * ns_per_ms;

}  // namespace

ShardRole::ShardRole(const RoleContext& context) : context_(context) {
  const auto& plan = std::get<ShardPlan>(context.node.role);
  const std::unique_ptr<ShardStore> store = make_shard_store(plan, get_server_files(context));
  const auto [manifest, loaded] =
      provide_shard(*store, context.plan, context.node, context.catalog, context.show_progress);
  shard_ = store->open(manifest);
  check_tables(plan);

  const std::string& name = context.node.name;
  if (manifest.is_usable())
    properties_[name] = std::format("{}, {}", manifest.name, loaded ? "loaded" : "already stored");
  for (const StoredHistory& history : manifest.histories) {
    properties_[history.function] = std::format("{}: {}", history.source, history.contents);
    dependency_fingerprint_ += std::format("{}the history of {}: {}", dependency_fingerprint_.empty() ? "" : "; ",
                                           history.function, history.contents);
    const std::string table = std::format("{}.{}.", name, history.table);
    properties_[table + "copies"] = std::to_string(history.copy_count);
    properties_[table + "rows"] = std::to_string(history.digest.rows);
    properties_[table + "bytes"] = std::to_string(history.bytes);
  }
}

// A missing table, column or privilege should stop a run before it starts.
void ShardRole::check_tables(const ShardPlan& plan) {
  const ShardLocation& location = shard_->get_location();
  retry_with_backoff(context_.node.stage, plan.retry_timeout_ms, [&](int timeout_seconds) {
    Connection connection(location.server, timeout_seconds);
    properties_["mysql_version"] = connection.select_one("SELECT VERSION()");
    for (const HistoryPlan& history : plan.histories) {
      const QueryFunction& function = context_.catalog.queries.at(history.function);
      std::string columns = "1";
      if (history.get_user_table()) {
        for (const ColumnInfo& column : function.history->columns) columns += ", " + quote_name(column.name);
      }
      const std::string table =
          history.get_user_table().value_or(location.table_prefix + function.layout(history.layout).table);
      connection.select_one(std::format("SELECT {} FROM {} LIMIT 1", columns, quote_name(table)));
    }
  });
}

std::optional<std::string> ShardRole::address() const {
  return ShardAddress{shard_->get_location().table_prefix, shard_->get_location().server.address}.to_string();
}

Step ShardRole::step(Inputs& /*inputs*/, Outputs& outputs) {
  outputs.advance({.next_batch = end_of_stream});
  if (shard_->restart_if_exited()) ++context_.counters["server_restarts"];
  return {.wake_ns = context_.now_ns() + poll_interval_ns};
}

void ShardRole::collect_metrics(NodeMetrics& metrics) const { metrics.facts = properties_; }

}  // namespace braid
