#include "splitter/splitter.h"

#include "proto/batch/sequence_key.h"
#include "runtime/dataflow/link_schemas.h"
#include "splitter/time_merge.h"

namespace braid {

Splitter::Splitter(const RoleContext& context) {
  const auto& plan = std::get<SplitterPlan>(context.node.role);
  merges_readers_ =
      get_input_schema(context).time_column && std::ranges::all_of(context.plan.links, [&](const LinkPlan& link) {
        return &context.plan.nodes[link.to] != &context.node || is_reader(context.plan.nodes[link.from]);
      });
  route_ = &context.catalog.routes.at(plan.route);
  if (!plan.broadcast.empty()) broadcast_ = &context.catalog.broadcasts.at(plan.broadcast);
}

Step Splitter::step(Inputs& inputs, Outputs& outputs) {
  const Inputs::BatchParts parts = inputs.take_parts().value_or(Inputs::BatchParts{});
  if (!parts.empty()) {
    const Batch batch = merges_readers_ ? merge_parts_by_time(parts) : concatenate_batches(parts);
    outputs.send(batch, [&]() -> const Routing& { return route(batch.rows); });
  }
  outputs.advance(inputs.frontier());
  return {.worked = !parts.empty()};
}

const Routing& Splitter::route(const Multiarray& rows) {
  routing_.keys.resize(rows.size());
  route_->keys(rows, routing_.keys);
  routing_.broadcast.clear();
  if (broadcast_ != nullptr) broadcast_->choose(rows, routing_.broadcast);
  return routing_;
}

}  // namespace braid
