#include "coordinator/planner/plan_formats.h"

#include <absl/strings/str_replace.h>

#include <format>

#include "coordinator/planner/planner.h"
#include "coordinator/planner/roles.h"
#include "proto/detail/format_text.h"
#include "proto/wire/json.h"
#include "proto/wire/json_codec.h"
#include "runtime/os/output_file.h"
#include "runtime/os/provenance.h"
#include "runtime/report/run_report.h"
#include "runtime/text/text_format.h"

namespace braid {
namespace {

std::string describe_role(const ReaderPlan& reader) {
  const std::string pace = reader.pace > 0 ? std::format(" at pace {}", reader.pace) : "";
  return std::format("{}{}", join_text(reader.inputs, ", "), pace);
}
std::string describe_role(const SplitterPlan& splitter) {
  return std::format("by {}{}{}", splitter.route, splitter.broadcast.empty() ? "" : ", broadcast ", splitter.broadcast);
}
std::string describe_role(const WorkerPlan& worker) { return worker.function; }
std::string describe_role(const QueryPlan& query) { return query.history.function; }
std::string describe_role(const ShardPlan& shard) { return std::format("of {}", shard.shards); }
std::string describe_role(const CallPlan& call) { return std::format("{} on {}", call.function, call.engine); }
std::string describe_role(const MergerPlan& merger) {
  return std::format("{}{}", merger.combine.empty() ? "" : "with " + merger.combine + " ",
                     merger.writer ? "into " + merger.writer->file : "a share");
}

std::string describe_node(const NodePlan& node) {
  return std::format("{} {}", get_stage_type(node),
                     std::visit([](const auto& role) { return describe_role(role); }, node.role));
}

std::string describe_cpus(const NodePlan& node) {
  const auto* worker = std::get_if<WorkerPlan>(&node.role);
  return worker != nullptr && worker->pin ? "one NUMA node" : "any";
}

std::string describe_consumers(const Plan& plan, const ExchangePlan& exchange) {
  const std::string& first = plan.nodes[plan.links[exchange.links.front()].to].name;
  const std::string& last = plan.nodes[plan.links[exchange.links.back()].to].name;
  return first == last ? first : std::format("{} {} {}", first, exchange.links.size() == 2 ? "and" : "to", last);
}

std::string quote_for_dot(const std::string& text) {
  return std::format("\"{}\"",
                     absl::StrReplaceAll(text, {{"\\", "\\\\"}, {"\"", "\\\""}, {"\n", "\\n"}, {"&", "&amp;"}}));
}

std::string format_plan_text(const Plan& plan) {
  std::vector<TableRow> nodes{{"NODE", "HOST", "CPUS", "DOES"}};
  std::vector<TableRow> links{{"FROM", "OUTPUT", "TO", "ROWS", "CREDIT"}};
  for (const NodePlan& node : plan.nodes) {
    nodes.push_back({node.name, node.host, describe_cpus(node), describe_node(node)});
    for (const OutputPlan& output : node.outputs) {
      if (output.exchanges.empty()) links.push_back({node.name, output.name, "(skipped)"});
      for (const ExchangePlan& exchange : output.exchanges) {
        const LinkPlan& link = plan.links[exchange.links.front()];
        links.push_back({node.name, output.name, describe_consumers(plan, exchange), link.schema,
                         format_byte_size(link.credit_bytes)});
      }
    }
  }
  std::string text = std::format("{}\n{}\n{} nodes, {} links\n", table(nodes, "<<<<"), table(links, "<<<<>"),
                                 plan.nodes.size(), plan.links.size());
  if (plan.multiplication.copies > 1) {
    std::vector<std::string> strides;
    for (const auto& [field, stride] : plan.multiplication.strides)
      strides.push_back(std::format("{}:{}", field, stride));
    text += std::format("multiply={} strides={}\n", plan.multiplication.copies, join_text(strides, ","));
  }
  return text;
}

// Nodes with the same role share a labelled subgraph. Labelled or curved edges would obscure a wide plan.
std::string format_plan_dot(const Plan& plan) {
  std::map<std::pair<std::string, std::string>, std::vector<const NodePlan*>> subgraphs;  // by stage and role
  for (const NodePlan& node : plan.nodes) subgraphs[{node.stage, describe_node(node)}].push_back(&node);

  std::string text =
      "digraph plan {\n"
      "  graph [rankdir=LR, ranksep=1.2, splines=false, outputorder=edgesfirst, style=rounded, fontname=sans];\n"
      "  node [shape=box, style=filled, fillcolor=white, fontname=sans];\n"
      "  edge [color=gray50, arrowsize=0.6, tailport=e, headport=w];\n";
  for (const auto& [subgraph, nodes] : subgraphs) {
    text += std::format("  subgraph {} {{\n    label={};\n", quote_for_dot("cluster " + nodes.front()->name),
                        quote_for_dot(subgraph.second));
    for (const NodePlan* node : nodes) {
      const std::string label = std::format("{}\non {}, CPUs: {}", node->name, node->host, describe_cpus(*node));
      text += std::format("    {} [label={}];\n", quote_for_dot(node->name), quote_for_dot(label));
    }
    text += "  }\n";
  }
  const auto add_edge = [&](const NodePlan& from, NodeId to, const std::string& attribute) {
    text += std::format("  {} -> {} [{}];\n", quote_for_dot(from.name), quote_for_dot(plan.nodes[to].name), attribute);
  };
  for (const LinkPlan& link : plan.links)
    add_edge(plan.nodes[link.from], link.to, "tooltip=" + quote_for_dot(link.schema));
  for (const NodePlan& node : plan.nodes) {
    if (const auto* query = std::get_if<QueryPlan>(&node.role)) add_edge(node, query->shard_node, "style=dashed");
  }
  return text + "}\n";
}

}  // namespace

void print_plan(const PlanOptions& options) {
  const Topology topology = Topology::load(options.topology, options.assignments);
  const Plan plan = make_plan(topology, topology.load_catalog(), get_allowed_cpu_count());
  OutputFile("-").write(options.format == "json"  ? format_json(plan_to_json(plan))
                        : options.format == "dot" ? format_plan_dot(plan)
                                                  : format_plan_text(plan));
}

nlohmann::json plan_to_json(const Plan& plan) {
  nlohmann::json json = plan;
  for (NodeId id = 0; id < plan.nodes.size(); ++id) {
    json["nodes"][id]["verb"] = get_stage_type(plan.nodes[id]);
    json["nodes"][id]["cpus"] = describe_cpus(plan.nodes[id]);
  }
  return json;
}

}  // namespace braid
