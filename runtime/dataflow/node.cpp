#include "runtime/dataflow/node.h"

#include "proto/plan/counter_names.h"

namespace braid {
namespace {

std::vector<const Schema*> get_link_schemas(const RoleContext& context) {
  std::vector<const Schema*> schemas;
  for (const LinkPlan& link : context.plan.links) schemas.push_back(context.catalog.schemas.at(link.schema));
  return schemas;
}

}  // namespace

Node::Node(const RoleContext& context, NodeId id, const RoleFactory& make_role)
    : Node(context, id, make_role, get_link_schemas(context)) {}

Node::Node(const RoleContext& context, NodeId id, const RoleFactory& make_role,
           const std::vector<const Schema*>& schemas)
    : context_(context),
      inputs_(context.plan, id, schemas, outbox_, context.run_directory),
      outputs_(context.plan, id, schemas, context.counters, context.allocate_to_send),
      role_(make_role(context)) {}

void Node::start(const std::vector<std::string>& addresses, uint64_t checkpoint, IoExecutor& io_executor) {
  checkpointer_.emplace(context_, io_executor, *role_, inputs_, outputs_).restore(checkpoint);
  role_->start(addresses);
}

void Node::receive(const Message& message) {
  if (message.kind == Message::Kind::forward) {
    inputs_.receive(message);
  } else {
    outputs_.receive(message);
  }
}

Step Node::step() {
  outputs_.send_rows(outbox_);
  if (checkpointer_) checkpointer_->poll_barrier();
  Step step = outputs_.is_blocked() ? Step{} : role_->step(inputs_, outputs_);
  if (checkpointer_) step.worked |= checkpointer_->step();
  outputs_.request_confirmation(inputs_.get_requested_confirmation());
  outputs_.send_rows(outbox_);
  inputs_.confirm(outputs_.get_confirmed_sequence());
  inputs_.acknowledge(outputs_.get_ack());
  return step;
}

NodeMetrics Node::get_metrics(bool include_details) const {
  NodeMetrics metrics{.rows_in = inputs_.get_taken_row_count(),
                      .rows_out = outputs_.get_sent_row_count(),
                      .batch_sequence = outputs_.frontier().next_batch,
                      .time = std::max<int64_t>(outputs_.frontier().watermark.time, 0),
                      .queued_bytes = inputs_.get_queued_bytes(),
                      .counters = context_.counters};
  if (checkpointer_) metrics.checkpoints = checkpointer_->get_metrics();
  if (outputs_.get_barrier().phase == Barrier::Phase::suspend) metrics.counters[suspended_gauge] = 1;
  role_->collect_metrics(metrics);
  if (!include_details && metrics.input) metrics.input->rows_by_minute.clear();
  if (!include_details && metrics.output)
    metrics.output = OutputMetrics{metrics.output->rows, metrics.output->response};
  return metrics;
}

}  // namespace braid
