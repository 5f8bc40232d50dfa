#pragma once

#include <deque>
#include <queue>
#include <set>

#include "splitter/source/file_partition.h"
#include "splitter/source/skipped_input.h"
#include "splitter/source/source.h"

namespace braid {

// One reader's share of a stage's files, merged in the order of their rows' keys. Several readers take a range of the
// files each, or take turns at the stripes of a single file. Recovery seeks to the saved positions.
class FileSource : public Source {
 public:
  explicit FileSource(const RoleContext& context);

  void start() override;
  std::expected<Offer, Step> poll() override;
  bool prefetch() override;
  Multiarray take(const RowKey& last_key, const BatchMetadata& metadata) override;
  void close() override { is_closed_ = true; }
  void save(uint64_t batch_sequence, StateWriter& state) override;
  void restore(StateReader& state) override;
  std::filesystem::path get_journal_path() const override { return journal_->get_path(); }
  bool is_replaying(uint64_t batch_sequence) const override {
    return journal_ && journal_->is_replaying(batch_sequence);
  }
  void add_metrics(NodeMetrics& metrics) const override;

 private:
  // Consecutive rows of the offer, from one chunk of one partition.
  struct Run {
    size_t partition;
    uint64_t offset;  // of the chunk's end
    size_t row_count;
    int64_t last_clock;
  };
  using QueueEntry = std::pair<int64_t, size_t>;  // a lower bound of a partition's next clock, and its index

  std::vector<std::string> assign_files();
  // Each returns false if it needs another step.
  bool build_indexes();
  bool fill_offer();
  bool load_partition(size_t index);

  uint64_t get_stripe(uint64_t end_offset) const { return (std::max<uint64_t>(end_offset, 1) - 1) / stripe_bytes_; }
  size_t count_appendable_rows(size_t index) const;
  void append_run(size_t index, size_t row_count);
  RowKey get_last_key(const Run& run) const { return {run.last_clock, first_file_ + run.partition, run.offset}; }
  size_t count_rows_up_to(const RowKey& last_key) const;
  Offer make_offer() const;
  // Removes the clocks of `rows`, which were the first of the offer, and writes them to `rows` if those are sequenced.
  void move_clocks_to(Multiarray& rows);

  const RoleContext& context_;
  const ReaderPlan& plan_;
  const Schema& offer_schema_;
  SkippedInput skipped_;
  FilePartition::Settings settings_;
  uint64_t first_file_ = 0;  // the `file` of the first partition's keys
  uint64_t file_list_checksum_ = 0;
  uint64_t stripe_bytes_ = 0;  // 0 unless the readers share one file
  std::deque<FilePartition> partitions_;
  std::optional<InputJournal> journal_;

  size_t indexed_count_ = 0;
  std::priority_queue<QueueEntry, std::vector<QueueEntry>, std::greater<>> queue_;
  std::set<size_t> open_partitions_;
  Multiarray offered_;
  std::vector<int64_t> offered_clocks_;  // empty if the chunks have none
  std::deque<Run> runs_;
  int64_t read_ns_ = 0;
  bool is_closed_ = false;
  uint64_t next_batch_ = 0;
  uint64_t sent_row_count_ = 0;
  int64_t sent_time_ = no_time;  // the watermark after the last slice
};

}  // namespace braid
