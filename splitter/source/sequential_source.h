#pragma once

#include <optional>

#include "runtime/replay/batcher.h"
#include "splitter/source/journaled_source.h"
#include "splitter/source/skipped_input.h"
#include "splitter/source/source.h"
#include "splitter/source/stream_watermark.h"

namespace braid {

// Adapts a RowSource, which cannot seek: a live input, generated or multiplied rows, or the files of a run in
// checkpoint format 1. Its position is a number of rows, which recovery reads again. An offer is taken whole or not at
// all.
class SequentialSource : public Source {
 public:
  explicit SequentialSource(const RoleContext& context);

  void start() override;
  std::expected<Offer, Step> poll() override;
  Multiarray take(const RowKey& last_key, const BatchMetadata& metadata) override;
  void close() override { live_->close(); }
  void save(uint64_t batch_sequence, StateWriter& state) override;
  void restore(StateReader& state) override;
  std::filesystem::path get_journal_path() const override { return journal_path_; }
  bool is_replaying(uint64_t /*batch_sequence*/) const override {
    return journaled_ != nullptr && journaled_->is_replaying();
  }
  void add_metrics(NodeMetrics& metrics) const override;

 private:
  void open_input();
  void skip_sent_rows();
  std::expected<Offer, Step> poll_idle_input();
  Offer offer_batch();

  const RoleContext& context_;
  const ReaderPlan& plan_;
  const Schema& schema_;
  const Schema* sequenced_;
  std::filesystem::path journal_path_;
  std::vector<std::string> paths_;
  LiveSource::Feed feed_;             // if the input is live
  std::unique_ptr<Journal> journal_;  // until `start`; it must exist by the time that the run counts as begun
  SkippedInput skipped_;
  std::unique_ptr<RowSource> input_;
  LiveSource* live_ = nullptr;            // `input_`, if it is live
  JournaledSource* journaled_ = nullptr;  // `input_`, if the run is resumable
  std::optional<Batcher> batcher_;
  StreamWatermark watermark_;

  std::optional<Multiarray> offered_;
  uint64_t far_future_count_ = 0;  // in `offered_`
  std::string sent_watermark_;     // the state of `watermark_` before `offered_`
  int64_t offered_time_ = no_time;
  int64_t read_ns_ = 0;  // when the current batch received its first rows
  int64_t sent_ns_ = 0;  // when the last batch was taken
  uint64_t sent_row_count_ = 0;
  uint64_t rows_to_skip_ = 0;  // those that were sent before the restored checkpoint
};

}  // namespace braid
