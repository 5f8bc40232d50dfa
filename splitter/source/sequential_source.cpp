#include "splitter/source/sequential_source.h"

#include "proto/batch/sequence_key.h"
#include "proto/detail/format_text.h"
#include "proto/event_time.h"
#include "runtime/connectors/file/input_paths.h"
#include "runtime/connectors/file/open_rows.h"
#include "runtime/connectors/registry.h"
#include "runtime/dataflow/link_schemas.h"
#include "runtime/storage/recovery_files.h"

namespace braid {

// How long a live input's rows may wait for more rows to fill their batch.
constexpr int64_t linger_ns = 2 * ns_per_ms;

SequentialSource::SequentialSource(const RoleContext& context)
    : context_(context),
      plan_(std::get<ReaderPlan>(context.node.role)),
      schema_(*context.catalog.schemas.at(plan_.schema)),
      sequenced_(get_sequenced_output_schema(context, 0)),
      journal_path_(RecoveryFiles(context.plan, context.node).get_journal_path()),
      paths_(expand_input_paths(plan_.inputs, context.run_directory)),
      feed_(find_live_feed(paths_)),
      journal_(context.plan.recovery.resumable ? JournaledSource::open_journal(journal_path_) : nullptr),
      skipped_(context),
      watermark_(plan_, schema_, feed_ != nullptr) {}

void SequentialSource::start() {
  open_input();
  sent_ns_ = context_.now_ns();
  batcher_.emplace(
      *input_, schema_,
      Batcher::Settings{
          .max_batch_rows = plan_.max_batch_rows,
          .multiplication = context_.plan.multiplication,
          .paced_from = plan_.pace > 0 ? std::optional(plan_.pace_from * seconds_per_minute) : std::nullopt,
          .allocate = context_.allocate_to_send,
          .max_batch_bytes = context_.plan.recovery.format_version > 1 ? max_batch_text_bytes : SIZE_MAX});
}

void SequentialSource::open_input() {
  if (feed_) {
    auto live = std::make_unique<LiveSource>(schema_, feed_, context_.wake, skipped_.start());
    live_ = live.get();
    input_ = std::move(live);
    return;
  }
  input_ = open_rows(paths_, schema_, skipped_.start());
  if (!journal_) return;
  auto journaled = std::make_unique<JournaledSource>(std::move(input_), schema_, std::move(journal_),
                                                     join_text(plan_.inputs, " or "));
  journaled_ = journaled.get();
  input_ = std::move(journaled);
}

void SequentialSource::skip_sent_rows() {
  const std::optional<uint64_t> skipped = batcher_->skip(rows_to_skip_);
  if (!skipped) {
    throw Error("{} is shorter than it was: the checkpoint is after row {}", join_text(plan_.inputs, " or "),
                sent_row_count_);
  }
  rows_to_skip_ -= *skipped;
}

std::expected<Offer, Step> SequentialSource::poll() {
  if (rows_to_skip_ > 0) {
    skip_sent_rows();
    return std::unexpected(Step{.worked = true});
  }
  if (batcher_->get_batch().empty()) read_ns_ = context_.now_ns();
  const bool is_complete = batcher_->fill();
  if (live_ != nullptr) watermark_.add_events(live_->take_events());
  if (!is_complete) {
    if (live_ == nullptr) return std::unexpected(Step{.worked = true});
    if (batcher_->get_batch().empty()) return poll_idle_input();
    if (context_.now_ns() < read_ns_ + linger_ns) return std::unexpected(Step{.wake_ns = read_ns_ + linger_ns});
  }
  if (journaled_ != nullptr) journaled_->commit();
  if (!batcher_->get_batch().empty()) return offer_batch();
  if (sent_row_count_ == 0) skipped_.verify_no_bad_rows();
  return Offer{.has_ended = true};
}

// Offers an empty batch if the watermark moves without rows.
std::expected<Offer, Step> SequentialSource::poll_idle_input() {
  watermark_.observe_rows(batcher_->get_batch(), {}, read_ns_);
  if (watermark_.get_time() > offered_time_) return offer_batch();
  if (plan_.idle_timeout_ms == 0) return std::unexpected(Step{});
  const int64_t due_ns = sent_ns_ + plan_.idle_timeout_ms * ns_per_ms;
  if (read_ns_ < due_ns) return std::unexpected(Step{.wake_ns = due_ns});
  watermark_.advance_idle(sent_ns_, read_ns_);
  Offer offer = offer_batch();
  offer.is_idle = true;
  return offer;
}

Offer SequentialSource::offer_batch() {
  sent_watermark_.clear();
  StateWriter{sent_watermark_}(watermark_);
  const Multiarray rows = batcher_->take();
  offered_ = sequenced_ == nullptr ? rows : Multiarray(*sequenced_);
  if (sequenced_ != nullptr) offered_->append(rows);
  const std::span clocks = sequenced_ == nullptr ? std::span<int64_t>() : (*offered_)[get_clock_column(*offered_)];
  far_future_count_ = watermark_.observe_rows(rows, clocks, read_ns_);
  offered_time_ = watermark_.get_time();
  return {.last_key = {offered_time_}, .time = offered_time_, .read_ns = read_ns_};
}

Multiarray SequentialSource::take(const RowKey& /*last_key*/, const BatchMetadata& /*metadata*/) {
  if (far_future_count_ > 0) context_.counters["far_future_rows"] += far_future_count_;
  sent_ns_ = context_.now_ns();
  sent_row_count_ += offered_->size();
  return *std::exchange(offered_, std::nullopt);
}

void SequentialSource::save(uint64_t /*batch_sequence*/, StateWriter& state) {
  offered_ ? state.raw(sent_watermark_.data(), sent_watermark_.size()) : state(watermark_);
  state(sent_row_count_);
}

void SequentialSource::restore(StateReader& state) {
  state(watermark_, sent_row_count_);
  rows_to_skip_ = sent_row_count_;
}

void SequentialSource::add_metrics(NodeMetrics& metrics) const {
  metrics.input = InputMetrics{.files = input_ ? input_->digests() : std::vector<FileDigest>{}};
  skipped_.add_counters(metrics.counters);
}

}  // namespace braid
