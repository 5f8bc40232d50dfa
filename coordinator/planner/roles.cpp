#include "coordinator/planner/roles.h"

#include <array>

#include "coordinator/config/name_suggestion.h"
#include "proto/error.h"
#include "runtime/plugins/plugin_loader.h"

namespace braid {
namespace {

struct RoleNames {
  std::string_view stage_type;
  std::string_view executable;
};

// In the order of RolePlan's alternatives.
constexpr std::array<RoleNames, std::variant_size_v<RolePlan>> role_names{{{"read", "braid-reader"},
                                                                           {"split", "braid-splitter"},
                                                                           {"map", "braid-worker"},
                                                                           {"query", "braid-dbnode"},
                                                                           {"shard", "braid-dbnode"},
                                                                           {"merge", "braid-merger"},
                                                                           {"call", "braid-dbnode"}}};

}  // namespace

std::string_view get_stage_type(const NodePlan& node) {
  const auto* merger = std::get_if<MergerPlan>(&node.role);
  return merger != nullptr && !merger->combine.empty() ? "zip" : role_names[node.role.index()].stage_type;
}

std::string get_executable(const NodePlan& node) {
  return get_executable_directory() / role_names[node.role.index()].executable;
}

NodeId find_node(const Plan& plan, const std::string& name) {
  std::vector<std::string> names;
  std::vector<NodeId> stage_nodes;
  for (const NodePlan& node : plan.nodes) {
    if (node.name == name) return names.size();
    if (node.stage == name) stage_nodes.push_back(names.size());
    names.push_back(node.name);
  }
  if (stage_nodes.empty()) throw UsageError("{}", describe_unknown_name("node", name, names));
  if (stage_nodes.size() > 1) {
    throw UsageError("{} has {} nodes; name one, from {} to {}", name, stage_nodes.size(), names[stage_nodes.front()],
                     names[stage_nodes.back()]);
  }
  return stage_nodes.front();
}

}  // namespace braid
