#include "coordinator/planner/host_placement.h"

#include <algorithm>
#include <format>

#include "proto/plan/load_balancer.h"

namespace braid {
namespace {

// Returns the indexes of the hosts that `place` assigns to `stage`; empty if it has no entry.
std::vector<size_t> get_assigned_hosts(const Cluster& cluster, const std::string& stage) {
  std::vector<std::string> known(cluster.hosts.size());
  std::ranges::transform(cluster.hosts, known.begin(), &Host::name);
  std::vector<size_t> assigned_hosts;
  for (const ConfigNode& item : cluster.placement[stage].get_items()) {
    for (const std::string& name : item.get_words()) {
      assigned_hosts.push_back(cluster.find_host_index(name));
      if (assigned_hosts.back() == known.size()) item.throw_invalid_setting(describe_unknown_name("host", name, known));
    }
  }
  return assigned_hosts;
}

void check_placement(const PlanBuilder& builder) {
  std::vector<std::string> names;
  for (const char* section : {"stages", "databases"}) {
    const ConfigNode entries = builder.topology[section];
    for (const ConfigNode& entry : entries.children) names.push_back(entry.key);
  }
  for (const ConfigNode& entry : builder.cluster.placement.get_entries()) {
    if (std::ranges::count(names, entry.key) == 0)
      entry.throw_invalid_key(describe_unknown_name("stage or database", entry.key, names));
    if (const ConfigNode stage = builder.topology["stages"][entry.key]; stage["database"].is_set()) {
      entry.throw_invalid_key(
          std::format("{} runs beside its shards; place {} instead", entry.key, stage["database"].get_text()));
    }
    get_assigned_hosts(builder.cluster, entry.key);
  }
  for (const NodePlan& node : builder.plan.nodes) {
    const auto* reader = std::get_if<ReaderPlan>(&node.role);
    if (reader == nullptr || !std::ranges::contains(reader->inputs, "-")) continue;
    const std::vector<size_t> hosts = get_assigned_hosts(builder.cluster, node.stage);
    if (hosts.empty() || hosts.front() == coordinator_member) continue;
    builder.cluster.placement[node.stage].throw_invalid_setting("the reader of standard input must stay on this host");
  }
}

class HostAssigner {
 public:
  explicit HostAssigner(const Cluster& cluster) : cluster_(cluster) {
    for (const Host& host : cluster.hosts) loads_.push_back({std::max(host.slots, 1U)});
  }

  size_t assign_host(const NodePlan& node) {
    if (!stages_.contains(node.stage)) stages_[node.stage] = begin_stage(node);
    Stage& stage = stages_[node.stage];
    const bool prefers_coordinator = is_reader(node) || get_writer(node) != nullptr;
    if (prefers_coordinator && !stage.has_placement) return coordinator_member;
    const size_t host = stage.hosts[assign_least_loaded(stage.loads)];
    ++loads_[host].taken;
    return host;
  }

 private:
  struct Stage {
    std::vector<size_t> hosts;
    bool has_placement = false;
    std::vector<WeightedLoad> loads;
  };

  Stage begin_stage(const NodePlan& node) const {
    Stage stage{get_assigned_hosts(cluster_, node.stage)};
    stage.has_placement = !stage.hosts.empty();
    for (size_t host = 0; !stage.has_placement && host < loads_.size(); ++host) {
      if (cluster_.hosts[host].slots > 0) stage.hosts.push_back(host);
    }
    // A shard's host must not depend on the other stages, or it would not find what it stored in an earlier run.
    if (!stage.has_placement && !std::holds_alternative<ShardPlan>(node.role)) {
      std::ranges::stable_sort(stage.hosts, &WeightedLoad::is_less_loaded_than,
                               [this](size_t host) { return loads_[host]; });
    }
    for (const size_t host : stage.hosts) stage.loads.push_back({loads_[host].capacity});
    return stage;
  }

  const Cluster& cluster_;
  std::vector<WeightedLoad> loads_;  // by host
  std::map<std::string, Stage> stages_;
};

}  // namespace

size_t get_reader_host(const Cluster& cluster, const ConfigNode& topology) {
  const ConfigNode stages = topology["stages"];
  for (const ConfigNode& stage : stages.get_entries()) {
    const std::vector<size_t> assigned_hosts = get_assigned_hosts(cluster, stage.key);
    if (!assigned_hosts.empty() && stage["read"].is_set()) return assigned_hosts.front();
  }
  return coordinator_member;
}

void assign_hosts(PlanBuilder& builder) {
  check_placement(builder);
  HostAssigner assigner(builder.cluster);
  for (NodePlan& node : builder.plan.nodes) {
    const auto* query = std::get_if<QueryPlan>(&node.role);
    node.host =
        query ? builder.plan.nodes[query->shard_node].host : builder.cluster.hosts[assigner.assign_host(node)].name;
  }
}

}  // namespace braid
