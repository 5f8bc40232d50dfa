#include "coordinator/planner/strides.h"

#include <format>

#include "proto/detail/format_text.h"
#include "runtime/connectors/file/input_paths.h"
#include "runtime/connectors/file/open_rows.h"
#include "runtime/replay/strides.h"

namespace braid {
namespace {

Sources get_sources(const PlanBuilder& builder) {
  Sources sources;
  for (const NodePlan& node : builder.plan.nodes) {
    if (const auto* reader = std::get_if<ReaderPlan>(&node.role)) {
      const bool is_local = !builder.cluster.spans_hosts() || builder.cluster.placement[node.stage].get_items().empty();
      for (const std::string& path : is_local ? expand_input_paths(reader->inputs) : reader->inputs)
        sources.emplace(path, builder.catalog.schemas.at(reader->schema));
    } else if (const HistoryPlan* history = get_history(node); history != nullptr && !history->get_user_table()) {
      sources.emplace(history->source, builder.catalog.queries.at(history->function).history);
    }
  }
  return sources;
}

Strides read_configured_strides(const ConfigNode& setting, const std::vector<std::string>& fields) {
  if (setting.is_automatic()) return {};
  const std::optional<Strides> strides = parse_strides(setting.get_text());
  if (!strides) {
    setting.throw_invalid_value(
        std::format("like {}:N, with each N above its field's values", join_text(fields, ":N,")));
  }
  for (const auto& [field, stride] : *strides) {
    if (std::ranges::count(fields, field) == 0)
      setting.throw_invalid_setting(describe_unknown_name("multiplied field", field, fields));
  }
  return *strides;
}

}  // namespace

uint32_t read_copy_count(const ConfigNode& read_stage) {
  return static_cast<uint32_t>(read_stage["multiply"].get_integer(1, UINT32_MAX, 1));
}

Multiplication plan_multiplication(const PlanBuilder& builder, const ConfigNode& read_stage) {
  const ConfigNode multiply = read_stage["multiply"];
  const Sources sources = get_sources(builder);
  const Strides found = get_unit_strides(sources);
  Multiplication multiplication{.copies = read_copy_count(read_stage),
                                .strides = read_configured_strides(read_stage["strides"], get_keys(found))};
  if (multiplication.copies == 1) return multiplication;

  if (multiplication.strides.size() < found.size()) {
    for (const auto& [path, schema] : sources) {
      const bool is_remote = path.starts_with('/') && !std::filesystem::exists(path);
      if (is_replayable_input(path) && !is_remote) continue;
      multiply.throw_invalid_setting(std::format(
          "{} {}, so its strides must be configured: add strides={}:N", path == "-" ? "standard input" : path,
          is_remote ? "is not on this host" : "can be read only once", join_text(get_keys(found), ":N,")));
    }
  }
  const auto& reader = std::get<ReaderPlan>(builder.plan.nodes.front().role);
  return fill_missing_strides(multiplication, sources, &reader);
}

}  // namespace braid
