#include "splitter/reader.h"

#include <numeric>

#include "proto/batch/minute_counts.h"
#include "proto/batch/sequence_key.h"
#include "proto/event_time.h"
#include "runtime/connectors/file/open_rows.h"
#include "runtime/storage/snapshot_file.h"

namespace braid {
namespace {

// A longer fast-forward ends with a checkpoint, since repeating it would make output rows late.
constexpr int64_t long_fast_forward_ns = ns_per_second;
// The rest of an ordinal is the reader's index, which orders the rows of equal clocks.
constexpr unsigned row_ordinal_bits = 23;
constexpr size_t cuts_output = 1;

struct Feedback {
  void persist(auto& state) { state(reader, offer, is_suspended); }

  size_t reader = 0;
  Offer offer;
  bool is_suspended = false;
};

// The schema of cuts is one row with one text.
Multiarray encode_cuts(const std::vector<Cut>& cuts, const RoleContext& context) {
  const LinkId link = context.node.outputs[cuts_output].exchanges.front().links.front();
  Multiarray row(*context.catalog.schemas.at(context.plan.links[link].schema), 1);
  std::string bytes;
  StateWriter{bytes}(cuts);
  row.set(0, 0, row.keep_text(bytes));
  return row;
}

}  // namespace

Reader::Reader(const RoleContext& context)
    : context_(context),
      plan_(std::get<ReaderPlan>(context.node.role)),
      output_schema_(get_output_schema(context)),
      index_(std::count_if(context.plan.nodes.data(), &context.node, is_reader)),
      source_(make_source(context)),
      planner_(context.plan, context.catalog),
      pacer_(context) {}

void Reader::start(const std::vector<std::string>& /*addresses*/) {
  source_->start();
  checkpoints_.emplace(context_.plan.recovery, context_.now_ns(), watermark_.batch_count);
}

void Reader::save(SnapshotWriter& snapshot) {
  snapshot.add([&](StateWriter& state) {
    state(watermark_);
    source_->save(watermark_.batch_count, state);
    state(rows_by_minute_);
  });
  snapshot.add_sync_dependency(source_->get_journal_path());
}

void Reader::restore(SnapshotReader& snapshot) {
  snapshot.take([&](StateReader& state) {
    state(watermark_);
    source_->restore(state);
    state(rows_by_minute_);
  });
}

void Reader::stop(bool drain) {
  is_suspended_ = !drain;
  // Rows read from a pipe cannot be reread, so those are still processed.
  ends_early_ = plan_.pace > 0 || !is_live(context_.plan);
  if (!ends_early_) source_->close();
}

Step Reader::step(Inputs& inputs, Outputs& outputs) {
  if (outputs.frontier().ended()) return {};
  return index_ == 0 ? lead(outputs) : follow(inputs, outputs);
}

Step Reader::follow(Inputs& inputs, Outputs& outputs) {
  const std::optional<Inputs::BatchParts> parts = inputs.take_batch();
  if (parts) {
    const Cut cut = StateReader(parts->front().rows.text(0, 0)).read<std::vector<Cut>>().at(index_);
    send_slice(cut, parts->front().metadata, outputs);
    has_offered_ &= !cut.takes_rows;
  }
  outputs.advance({inputs.frontier().next_batch, watermark_});
  if (parts || outputs.frontier().ended()) return {.worked = parts.has_value()};
  if (has_offered_) return {.worked = source_->prefetch()};

  const std::expected<Offer, Step> offer = source_->poll();
  if (!offer) return offer.error();
  std::string bytes;
  StateWriter{bytes}(Feedback{index_, *offer, is_suspended_});
  inputs.send_feedback(Bytes::copy_of(bytes));
  has_offered_ = true;
  return {.worked = true};
}

Step Reader::lead(Outputs& outputs) {
  if (checkpoints_->step(outputs, context_.now_ns(), pacer_.is_started() && !ends_early_)) return {.worked = true};
  if (ends_early_) return end_early(outputs);

  for (const Bytes& bytes : outputs.take_feedback()) {
    const auto feedback = StateReader(bytes.text()).read<Feedback>();
    planner_.add_offer(feedback.reader, feedback.offer);
    is_suspended_ |= feedback.is_suspended;
  }
  std::expected<Offer, Step> own_offer = std::unexpected(Step{});
  if (!planner_.has_offer(0) && (own_offer = source_->poll())) planner_.add_offer(0, *own_offer);
  if (planner_.has_ended()) return end_input(outputs);

  const std::vector<Cut> cuts = planner_.plan_batch();
  if (cuts.empty()) return planner_.has_offer(0) ? Step{.worked = source_->prefetch()} : own_offer.error();
  if (const std::optional<Step> wait = await_due_time(cuts.front().time, outputs)) return *wait;
  send_batch(cuts, outputs);
  return {.worked = true};
}

// Until every batch is processed, a stop still takes a checkpoint.
Step Reader::end_input(Outputs& outputs) {
  planner_.verify_some_valid_rows();
  if (context_.plan.recovery.takes_checkpoints()) {
    outputs.request_confirmation(watermark_.batch_count);
    if (outputs.get_confirmed_sequence() < watermark_.batch_count) return {};
  }
  return end_stream(outputs);
}

Step Reader::end_early(Outputs& outputs) {
  if (const std::optional<Step> wait = checkpoints_->request_checkpoint(outputs, context_.now_ns(), 0)) return *wait;
  return end_stream(outputs);
}

Step Reader::end_stream(Outputs& outputs) {
  if (is_suspended_) checkpoints_->suspend(outputs);
  outputs.advance({end_of_stream, watermark_});
  return {.worked = true};
}

bool Reader::is_paced(int64_t time) const { return plan_.pace > 0 && time >= plan_.pace_from * seconds_per_minute; }

std::optional<Step> Reader::await_due_time(int64_t time, Outputs& outputs) {
  if (!is_paced(time)) return std::nullopt;
  if (!pacer_.is_started()) {
    // A resumed run does not pace the rows that it had already read.
    if (context_.plan.recovery.resumes > 0 && source_->is_replaying(watermark_.batch_count)) return std::nullopt;
    if (const std::optional<Step> wait = start_pacer(time, outputs)) return wait;
  }
  if (context_.now_ns() < pacer_.get_due_ns(time)) return Step{.wake_ns = pacer_.get_due_ns(time)};
  return std::nullopt;
}

// Pacing starts once every fast-forwarded row is processed.
std::optional<Step> Reader::start_pacer(int64_t time, Outputs& outputs) {
  if (const auto wait = checkpoints_->request_checkpoint(outputs, context_.now_ns(), long_fast_forward_ns)) return wait;
  outputs.request_confirmation(watermark_.batch_count);
  if (outputs.get_confirmed_sequence() < watermark_.batch_count) return Step{};
  pacer_.start(time, context_.now_ns());
  return std::nullopt;
}

void Reader::send_batch(const std::vector<Cut>& cuts, Outputs& outputs) {
  const int64_t time = cuts.front().time;
  const BatchMetadata metadata{
      .sequence = watermark_.batch_count,
      .due_ns = is_paced(time) && pacer_.is_started() ? pacer_.get_due_ns(time) : planner_.get_read_ns(),
      .fast_forward = plan_.pace > 0 && !is_paced(time)};
  planner_.commit(cuts);
  if (cuts.size() > 1) outputs.send(cuts_output, {metadata, encode_cuts(cuts, context_)});
  send_slice(cuts.front(), metadata, outputs);
  outputs.advance({watermark_.batch_count, watermark_});
}

void Reader::send_slice(const Cut& cut, BatchMetadata metadata, Outputs& outputs) {
  const int64_t time = std::max(cut.time, watermark_.time);
  metadata.time = output_schema_.untraced != nullptr || time > watermark_.time ? time : no_time;
  Multiarray rows = cut.takes_rows ? source_->take(cut.last_key, metadata) : Multiarray(output_schema_);
  if (is_sequenced(rows)) {
    std::ranges::iota(rows[get_ordinal_column(rows)],
                      static_cast<uint32_t>(index_ << row_ordinal_bits) + timer_ordinal + 1);
    // A live reader can be ahead of its group.
    if (cut.last_key.clock > time) {
      for (int64_t& clock : rows[get_clock_column(rows)]) clock = std::min(clock, time);
    }
  }
  count_rows_by_minute(rows, rows_by_minute_);
  outputs.send(0, {metadata, rows});
  watermark_ = {metadata.sequence + 1, time};
}

void Reader::collect_metrics(NodeMetrics& metrics) const {
  source_->add_metrics(metrics);
  metrics.input->rows_by_minute = rows_by_minute_;
  // Cuts are no rows of the input.
  metrics.rows_in = 0;
  if (context_.node.outputs.size() > cuts_output) metrics.rows_out -= watermark_.batch_count;
}

}  // namespace braid
