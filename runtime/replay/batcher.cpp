#include "runtime/replay/batcher.h"

#include <algorithm>
#include <utility>

#include "proto/event_time.h"

namespace braid {

Batcher::Batcher(RowSource& source, const Schema& schema, Settings settings)
    : source_(source), settings_(std::move(settings)), batch_(schema), source_rows_(Multiarray(schema), {}) {}

void Batcher::begin_run(size_t first) {
  const Multiarray& rows = source_rows_.rows();
  run_first_ = run_end_ = row_ = first;
  copy_ = 0;
  if (first == rows.size()) return;
  const int64_t time = time_of(rows, first);
  if (is_paced(time) || settings_.multiplication.copies > 1) {
    run_end_ = first_after(rows, first, time);
  } else {
    run_end_ = settings_.paced_from ? first_after(rows, first, *settings_.paced_from - 1) : rows.size();
  }
}

// Returns whether any rows were read.
bool Batcher::read_source_rows() {
  std::optional<Multiarray> rows = source_.next();
  ended_ = !rows;
  if (ended_ || rows->empty()) return false;
  source_rows_ = Multiplier(std::move(*rows), settings_.multiplication);
  begin_run(0);
  return true;
}

std::optional<uint64_t> Batcher::skip(uint64_t row_count) {
  if (!read_source_rows()) return ended_ ? std::nullopt : std::optional(0);
  const uint64_t copies = settings_.multiplication.copies;
  const uint64_t batch_rows = source_rows_.rows().size() * copies;
  if (row_count >= batch_rows) {
    begin_run(source_rows_.rows().size());
    return batch_rows;
  }
  while (run_end_ * copies <= row_count) begin_run(run_end_);
  const uint64_t within_run = row_count - run_first_ * copies;
  copy_ = within_run / (run_end_ - run_first_);
  row_ = run_first_ + within_run % (run_end_ - run_first_);
  return row_count;
}

bool Batcher::fill() {
  while (!ended_ && batch_.size() < settings_.max_batch_rows) {
    if (batch_.has_long_text() && batch_.packed_size() >= settings_.max_batch_bytes) break;
    if (row_ == source_rows_.rows().size() && !read_source_rows()) return ended_;

    const int64_t time = time_of(source_rows_.rows(), row_);
    if (batch_.empty()) {
      paced_ = is_paced(time);
      batch_.reserve(settings_.max_batch_rows, settings_.allocate);
    } else if (is_paced(time) && time != time_of(batch_, 0)) {
      break;
    }
    const size_t count = std::min(run_end_ - row_, settings_.max_batch_rows - batch_.size());
    source_rows_.append_copy(copy_, row_, count, batch_);
    row_ += count;
    if (row_ < run_end_) continue;
    row_ = run_first_;
    if (++copy_ == settings_.multiplication.copies) begin_run(run_end_);
  }
  return true;
}

Multiarray Batcher::take() { return std::exchange(batch_, Multiarray(batch_.schema())); }

}  // namespace braid
