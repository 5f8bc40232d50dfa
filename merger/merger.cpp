#include "merger/merger.h"

#include <algorithm>

#include "merger/zip.h"
#include "proto/batch/sequence_key.h"
#include "proto/error.h"
#include "runtime/dataflow/link_schemas.h"

namespace braid {

Merger::Merger(const RoleContext& context) {
  const auto& plan = std::get<MergerPlan>(context.node.role);
  if (!plan.combine.empty()) combine_ = &context.catalog.combines.at(plan.combine);
  in_order_ = plan.in_order || combine_ != nullptr;
  if (plan.writer) writer_.emplace(*plan.writer, context);
}

void Merger::start(const std::vector<std::string>& /*addresses*/) {
  if (writer_) writer_->open();
}

void Merger::save(SnapshotWriter& snapshot) {
  if (writer_) writer_->save(snapshot);
}

void Merger::restore(SnapshotReader& snapshot) {
  if (writer_) writer_->restore(snapshot);
}

Step Merger::step(Inputs& inputs, Outputs& outputs) {
  if (outputs.frontier().ended()) return {};
  const std::optional<Batch> batch = in_order_ ? take_batch(inputs) : inputs.take_any();
  if (batch && writer_) writer_->write(*batch);
  if (batch && !writer_) outputs.send(0, *batch);
  const Frontier frontier = inputs.frontier();
  if (frontier.ended() && writer_) writer_->close();
  outputs.advance(frontier);
  return {.worked = batch.has_value()};
}

std::optional<Batch> Merger::take_batch(Inputs& inputs) const {
  const std::optional<Inputs::BatchParts> parts = combine_ != nullptr ? inputs.take_batch() : inputs.take_parts();
  if (!parts) return std::nullopt;
  if (combine_ != nullptr) return zip_batches(*combine_, *parts, inputs.get_link_count());
  Batch batch = concatenate_batches(*parts);
  batch.origin = 0;
  return batch;
}

void Merger::collect_metrics(NodeMetrics& metrics) const {
  if (!writer_) return;
  metrics.output = writer_->get_metrics();
  metrics.rows_out = metrics.output->rows;
}

}  // namespace braid
