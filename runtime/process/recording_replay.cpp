#include "runtime/process/recording_replay.h"

#include <poll.h>

#include <algorithm>
#include <atomic>
#include <set>

#include "runtime/dataflow/node.h"
#include "runtime/formats/csv/formatter.h"
#include "runtime/logging/log.h"
#include "runtime/operators/registry.h"
#include "runtime/os/event_fd.h"
#include "runtime/os/socket_directory.h"
#include "runtime/process/recording.h"
#include "runtime/text/text_format.h"

namespace braid {
namespace {

namespace fs = std::filesystem;

// After a truncated recording, how long to wait for output rows from the node's other threads.
constexpr int drain_timeout_ms = 1000;

// Simulates all of a node's consumers.
class Consumers {
 public:
  Consumers(const Plan& plan, NodeId node, const Catalog& catalog, const fs::path& output_directory)
      : plan_(plan), catalog_(catalog), printing_(output_directory.empty()) {
    for (const LinkPlan& link : plan.links) {
      if (link.from == node)
        files_.try_emplace(link.to, printing_ ? "-" : output_directory / (plan.nodes[link.to].name + ".csv"));
    }
  }

  Message reply_to(const Message& message) {
    if (message.rows > 0) write(message);
    return {.kind = Message::Kind::reply,
            .link = message.link,
            .confirmation = message.confirmation,
            .credit_bytes = message.rows > 0 || message.empty_batch ? get_credit_cost(message.block.size) : 0};
  }

 private:
  void write(const Message& message) {
    const LinkPlan& link = plan_.links[message.link];
    const Multiarray rows = Multiarray::unpack(*catalog_.schemas.at(link.schema), message.rows, message.block);
    const std::string_view lines = formatter_.format(rows);
    files_.at(link.to).write(printing_ ? prefix_rows(plan_.nodes[link.to].name + ",", lines) : lines);
  }

  const Plan& plan_;
  const Catalog& catalog_;
  bool printing_;
  std::map<NodeId, OutputFile> files_;
  CsvFormatter formatter_;
};

// A writer must not modify the original run's output files or journals.
Plan redirect_writer(Plan plan, NodeId node, const fs::path& output_directory) {
  plan.recovery = {};
  auto* merger = std::get_if<MergerPlan>(&plan.nodes.at(node).role);
  if (merger != nullptr && merger->writer) {
    merger->writer->file =
        output_directory.empty() ? "-" : fs::absolute(output_directory / fs::path(merger->writer->file).filename());
    merger->writer->store = Store::all;
  }
  return plan;
}

class Replay {
 public:
  Replay(const fs::path& recording, const fs::path& output_directory)
      : recording_(recording),
        id_(*recording_.get_assignment().recorded.begin()),
        plan_(redirect_writer(recording_.get_assignment().plan, id_, output_directory)),
        catalog_(builtin::make_catalog(plan_)),
        consumers_(plan_, id_, catalog_, output_directory) {}

  void run(const RoleFactory& make_role) {
    std::optional<RoleContext> shard_context;
    std::unique_ptr<Role> shard;
    std::vector<std::string> addresses(plan_.nodes.size());
    if (const auto* query = std::get_if<QueryPlan>(&plan_.nodes[id_].role)) {
      fs::create_directory(scratch_.path() / "logs");
      shard = make_role(shard_context.emplace(make_context(query->shard_node)));
      addresses[query->shard_node] = shard->address().value_or("");
    }
    const RoleContext context = make_context(id_);
    Node node(context, id_, make_role);
    node.get_role().start(addresses);
    replay_messages(node);

    if (!node.is_done()) log::warn("the recording ends before the stream did");
    const NodeMetrics metrics = node.get_metrics(false);
    log::info("{} took {} rows and gave {}", context.node.name, metrics.rows_in,
              metrics.output ? metrics.output->rows : metrics.rows_out);
    for (const auto& [name, count] : counters_) log::info("{}: {}", name, count);
  }

 private:
  RoleContext make_context(NodeId node) {
    return {.plan = plan_,
            .node = plan_.nodes.at(node),
            .catalog = catalog_,
            .counters = counters_,
            .now_ns = [this] { return get_steady_time_ns() + clock_offset_ns_; },
            .run_directory = scratch_.path(),
            .socket_directory = scratch_.path(),
            .wake = [this] { wakeup_.notify(); },
            .show_progress = [](const std::string& text) { log::info("{}", text); }};
  }

  void replay_messages(Node& node) {
    size_t open_link_count = std::ranges::count(plan_.links, id_, &LinkPlan::to);
    while (const std::optional<Recording::Entry> entry = recording_.next()) {
      clock_offset_ns_ = entry->arrived_ns - get_steady_time_ns();
      node.receive(entry->message);
      open_link_count -= entry->message.frontier.ended() && ended_links_.insert(entry->message.link).second ? 1 : 0;
      run_until_idle(node);
    }
    pollfd wakeup_poll{wakeup_.descriptor(), POLLIN};
    while (!node.is_done() && poll(&wakeup_poll, 1, open_link_count == 0 ? -1 : drain_timeout_ms) != 0) {
      wakeup_.clear();
      run_until_idle(node);
    }
  }

  // Steps `node` until it needs more input.
  void run_until_idle(Node& node) {
    for (bool busy = true; busy;) {
      busy = node.step().worked;
      node.flush();
      for (const Message& message : node.take_outbox()) {
        if (message.kind == Message::Kind::reply) continue;
        node.receive(consumers_.reply_to(message));
        busy = true;
      }
    }
  }

  Recording recording_;
  NodeId id_;
  Plan plan_;
  Catalog catalog_;
  Consumers consumers_;
  SocketDirectory scratch_;
  Counters counters_;
  EventFd wakeup_;
  std::set<LinkId> ended_links_;
  // The node's clock follows the recording's, so that response times are close to the original ones.
  std::atomic<int64_t> clock_offset_ns_ = 0;
};

}  // namespace

void replay(const fs::path& recording, const fs::path& output_directory, const RoleFactory& make_role) {
  if (!output_directory.empty()) {
    fs::create_directories(output_directory);
    if (!fs::is_empty(output_directory))
      throw UsageError("{} is not empty; choose another --out", output_directory.string());
  }
  Replay(recording, output_directory).run(make_role);
}

}  // namespace braid
