#include <absl/strings/match.h>

#include <format>

#include "coordinator/planner/databases.h"
#include "coordinator/planner/stages.h"

namespace braid {
namespace {

std::vector<Stream> add_call(PlanBuilder& builder, const ConfigNode& stage, const Stream& input) {
  const ProcedureFunction& function = stage["function"].resolve_in(builder.catalog.procedures);
  input.require_schema(stage["function"], *function.input);
  if (!input.in_input_order)
    stage["call"].throw_invalid_setting("a call stage must follow the read stage, or a split of it");
  const std::vector<std::string> engines{"MEMORY", "MyISAM", "InnoDB"};
  ConfigNode engine = stage["engine"];
  for (const std::string& name : engines) {
    if (absl::EqualsIgnoreCase(engine.scalar, name)) engine.scalar = name;
  }
  CallPlan call{.function = function.name,
                .shards = stage["nodes"].get_count(max_nodes, 1),
                .engine = engines[engine.get_choice_index(engines)]};
  call.batch = stage["batch"].get_count(1 << 22, call.batch);
  if (call.shards > 1 && input.stage_type != "split")
    stage["nodes"].throw_invalid_setting("several servers need a split before them");
  if (const ConfigNode history = stage["history"]; history.is_set()) {
    if (function.history_function.empty())
      history.throw_invalid_setting(std::format("{} takes no history", function.name));
    call.history = {function.history_function, get_history_path(builder, history), function.history_layout,
                    builder.catalog.queries.at(function.history_function).shard_by};
  }

  std::vector<std::string> names(function.outputs.size());
  std::ranges::transform(function.outputs, names.begin(), &ProcedureFunction::Output::name);
  const std::vector<NodeId> nodes = builder.add_nodes(stage, call.shards, call, names);
  if (input.stage_type == "read" && !input.in_input_order)
    stage["call"].throw_invalid_setting("several readers need a split before a call stage, to merge their rows");
  builder.link_directly(input, nodes);

  std::vector<Stream> outputs;
  for (const ProcedureFunction::Output& output : function.outputs) {
    outputs.push_back(
        {stage.key + "." + output.name, "call", output.schema, input.source_schema, nodes, outputs.size()});
    if (output.needs_history && !call.history) outputs.back().nodes.clear();
  }
  return outputs;
}

}  // namespace

StageType make_call_stage_type() {
  return {"call", {"function", "nodes", "history", "engine", "batch", "data"}, {"read", "split"}, add_call};
}

}  // namespace braid
