#include <format>

#include "coordinator/planner/databases.h"
#include "coordinator/planner/stages.h"

namespace braid {
namespace {

const Layout& read_layout(const ConfigNode& layout, const QueryFunction& function) {
  std::vector<std::string> names(function.layouts.size());
  std::ranges::transform(function.layouts, names.begin(), &Layout::name);
  return function.layouts.at(layout.get_choice_index(names));
}

void set_source(const PlanBuilder& builder, HistoryPlan& history, const ConfigNode& stage,
                const QueryFunction& function) {
  history.source = stage["history"].get_text();
  if (!history.get_user_table()) {
    history.source = get_history_path(builder, stage["history"]);
    return;
  }
  const auto plain = std::ranges::find_if(function.layouts, &Layout::plain);
  if (plain == function.layouts.end())
    stage["history"].throw_invalid_setting(std::format("{} needs a file, not a table", function.name));
  stage["layout"].get_choice_index({plain->name});
  history.layout = plain->name;
}

std::vector<Stream> add_query(PlanBuilder& builder, const ConfigNode& stage, const Stream& input) {
  const QueryFunction& function = stage["function"].resolve_in(builder.catalog.queries);
  input.require_schema(stage["function"], *function.input);
  const ConfigNode database = find_database(builder.topology, stage["database"]);

  QueryPlan query{.history = {.function = function.name,
                              .layout = read_layout(stage["layout"], function).name,
                              .shard_by = function.shard_by}};
  stage["shard_by"].get_choice_index({function.shard_by});
  query.batch = stage["batch"].get_count(100'000, query.batch);
  query.skip_fast_forward = !stage["fast_forward"].get_flag(true);

  Stream results{.name = stage.key,
                 .stage_type = "query",
                 .schema = function.output,
                 .source_schema = input.source_schema,
                 .has_late_rows = input.has_late_rows,
                 .lag = input.lag};
  if (!stage["history"].is_set()) return {results};
  set_source(builder, query.history, stage, function);
  for (const NodeId shard : get_or_add_shard_nodes(builder, database)) {
    add_shard_history(std::get<ShardPlan>(builder.plan.nodes[shard].role), query.history, stage["history"]);
    query.shard_node = shard;
    results.nodes.push_back(builder.add_nodes(stage, 1, query, {stage.key}).front());
  }
  builder.link(input, results.nodes, query.history.shard_by);
  return {results};
}

}  // namespace

StageType make_query_stage_type() {
  return {"query",
          {"function", "database", "history", "layout", "shard_by", "batch", "fast_forward"},
          all_stage_types,
          add_query};
}

}  // namespace braid
