#include "tests/simulation/simulation.h"

#include <algorithm>

#include "merger/merger.h"
#include "proto/plan/counter_names.h"
#include "proto/wire/failure_kind.h"
#include "runtime/operators/registry.h"
#include "splitter/reader.h"
#include "splitter/splitter.h"
#include "tests/simulation/history_in_memory.h"
#include "worker/worker.h"

namespace braid::test {
namespace {

std::unique_ptr<Role> make_any_role(const RoleContext& context) {
  const RolePlan& role = context.node.role;
  if (std::holds_alternative<ReaderPlan>(role)) return make_role<Reader>(context);
  if (std::holds_alternative<SplitterPlan>(role)) return make_role<Splitter>(context);
  if (std::holds_alternative<WorkerPlan>(role)) return make_role<Worker>(context);
  if (std::holds_alternative<MergerPlan>(role)) return make_role<Merger>(context);
  return make_database_role(context);
}

}  // namespace

Simulation::Simulation(Plan plan, const Catalog& catalog, const std::filesystem::path& run_directory, uint64_t seed)
    : plan_(std::move(plan)),
      catalog_(builtin::add_declarations(catalog, plan_)),
      run_directory_(run_directory),
      random_(seed) {
  plan_.recovery.directory = get_checkpoint_directory(run_directory);
  restart();
}

void Simulation::restart() {
  processes_.clear();
  in_flight_.clear();
  awake_.clear();
  busy_routes_.clear();
  stopped_ &= std::exchange(found_corrupt_snapshot_, false);
  std::vector<std::vector<uint64_t>> checkpoints_by_node;
  for (NodeId id = 0; id < plan_.nodes.size(); ++id) {
    Process& process = processes_.emplace_back(Process{SimulatedIoExecutor(durable_sizes_)});
    process.slowdown_factor = random_() % 4 == 0 ? 1 + random_() % 20 : 1;
    process.context = std::make_unique<RoleContext>(RoleContext{plan_,
                                                                plan_.nodes[id],
                                                                catalog_,
                                                                process.counters,
                                                                [this] { return now_ns_; },
                                                                run_directory_,
                                                                {},
                                                                [this, id] { wake(id); }});
    process.node = std::make_unique<Node>(*process.context, id, make_any_role);
    checkpoints_by_node.push_back(RecoveryFiles(plan_, plan_.nodes[id]).list_checkpoints());
    wake(id);
  }
  checkpoint_ = find_latest_complete_checkpoint(plan_, checkpoints_by_node);
}

template <class T>
T Simulation::take_random(std::vector<T>& from) {
  std::swap(from[random_() % from.size()], from.back());
  const T taken = from.back();
  from.pop_back();
  return taken;
}

void Simulation::run() {
  run(UINT64_MAX);
  for (const Process& process : processes_) {
    if (!process.node->is_done()) throw Error("every node is idle, but {} is not done", process.context->node.name);
  }
}

bool Simulation::run(uint64_t step_count) {
  for (; step_count > 0; --step_count, ++step_count_) {
    if (found_corrupt_snapshot_) restart();
    if (awake_.empty() && busy_routes_.empty() && !wait_for_timer()) return true;
    now_ns_ += 1000;
    if (random_() % (awake_.size() + busy_routes_.size()) < awake_.size()) {
      step(take_random(awake_));
    } else {
      deliver(take_random(busy_routes_));
    }
  }
  return false;
}

bool Simulation::start(NodeId id) try {
  Process& process = processes_[id];
  if (!process.started && !process.crashed) {
    process.node->start(std::vector<std::string>(processes_.size()), checkpoint_, process.io_executor);
    process.started = true;
  }
  return !process.crashed;
} catch (const RecoverableError&) {
  processes_[id].crashed = found_corrupt_snapshot_ = true;
  return false;
}

void Simulation::kill(NodeId id) {
  if (!start(id)) return;
  Process& process = processes_[id];
  process.crashed = true;
  process.wake_ns.reset();
  const WriterPlan* writer = get_writer(plan_.nodes[id]);
  if (writer == nullptr) return;
  const std::filesystem::path file = run_directory_ / writer->file;
  const uint64_t size = file_size(file);
  // Deliver every in-flight message, so that a torn write is likely.
  for (const Route& route : std::exchange(busy_routes_, {})) {
    if (route.second != id) busy_routes_.push_back(route);
    for (; route.second == id && !in_flight_[route].empty(); in_flight_[route].pop_front()) {
      process.node->receive(decode_message(in_flight_[route].front().header, in_flight_[route].front().block));
    }
  }
  process.node->step();
  resize_file(file, size + random_() % (file_size(file) - size + 1));
}

void Simulation::stop() {
  stopped_ = true;
  wake(0);
}

void Simulation::wake(NodeId id) {
  if (!std::exchange(processes_[id].awake, true)) awake_.push_back(id);
}

void Simulation::step(NodeId id) {
  Process& process = processes_[id];
  process.awake = false;
  if (random_() % process.slowdown_factor != 0) return wake(id);
  if (!start(id)) return;
  if (process.io_executor.has_jobs() && random_() % 2 == 0) process.io_executor.run_job();
  if (stopped_) process.node->get_role().stop(false);

  max_queued_bytes_ = std::max(max_queued_bytes_, process.node->get_queued_bytes());
  const Step step = process.node->step();
  process.wake_ns = step.wake_ns;
  if (step.worked || process.io_executor.has_jobs()) wake(id);
  if (!step.worked || random_() % 8 == 0) process.node->flush();
  for (const Message& message : process.node->take_outbox()) {
    const Route route{id, get_destination(plan_, message)};
    if (in_flight_[route].empty()) busy_routes_.push_back(route);
    in_flight_[route].push_back({encode_header(message), message.block});
  }
}

void Simulation::deliver(const Route& route) {
  std::deque<Packet>& packets = in_flight_[route];
  if (start(route.second))
    processes_[route.second].node->receive(decode_message(packets.front().header, packets.front().block));
  packets.pop_front();
  if (!packets.empty()) busy_routes_.push_back(route);
  wake(route.second);
}

bool Simulation::wait_for_timer() {
  const auto first = std::ranges::min_element(
      processes_, {}, [](const Process& process) { return process.wake_ns.value_or(INT64_MAX); });
  if (!first->wake_ns) return false;
  now_ns_ = std::max(now_ns_, *first->wake_ns);
  wake(first - processes_.begin());
  return true;
}

NodeMetrics Simulation::get_metrics(const std::string& node) const {
  return processes_.at(std::ranges::find(plan_.nodes, node, &NodePlan::name) - plan_.nodes.begin()).node->get_metrics();
}

Counters Simulation::get_counters() const {
  Counters all;
  for (const Process& process : processes_) {
    for (const auto& [name, count] : process.counters)
      all[name] = name == missing_lateness_gauge ? std::max(all[name], count) : all[name] + count;
  }
  return all;
}

}  // namespace braid::test
