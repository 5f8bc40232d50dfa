#include "runtime/connectors/file/merged_source.h"

#include <algorithm>
#include <queue>
#include <utility>

#include "proto/event_time.h"

namespace braid {
namespace {

constexpr size_t merged_batch_rows = 1 << 13;

class MergedSource : public RowSource {
 public:
  MergedSource(std::vector<std::unique_ptr<RowSource>> sources, const Schema& schema) : schema_(schema) {
    for (std::unique_ptr<RowSource>& source : sources) {
      exhausted_cursors_.push_back(cursors_.size());
      cursors_.push_back({std::move(source), Multiarray(schema)});
    }
  }

  std::optional<Multiarray> next() override {
    refill();
    if (merge_heap_.empty()) return std::nullopt;
    Multiarray merged(schema_);
    merged.reserve(merged_batch_rows);
    while (exhausted_cursors_.empty() && merged.size() < merged_batch_rows) {
      const auto [time, cursor_index] = merge_heap_.top();
      merge_heap_.pop();
      Cursor& cursor = cursors_[cursor_index];
      const size_t end = first_after(cursor.rows, cursor.row, time);
      merged.append(cursor.rows, cursor.row, end - cursor.row);
      cursor.row = end;
      if (end == cursor.rows.size()) {
        exhausted_cursors_.push_back(cursor_index);
      } else {
        merge_heap_.emplace(time_of(cursor.rows, end), cursor_index);
      }
    }
    return merged;
  }

  std::vector<FileDigest> digests() const override {
    std::vector<FileDigest> all;
    for (const Cursor& cursor : cursors_) std::ranges::move(cursor.source->digests(), std::back_inserter(all));
    return all;
  }

 private:
  struct Cursor {
    std::unique_ptr<RowSource> source;
    Multiarray rows;
    size_t row = 0;
  };
  using HeapEntry = std::pair<int64_t, size_t>;  // the time of a cursor's next row, and the cursor's index

  // A source is read only after the previous rows were returned, so that an idle source does not delay them.
  void refill() {
    for (const size_t cursor_index : std::exchange(exhausted_cursors_, {})) {
      Cursor& cursor = cursors_[cursor_index];
      std::optional<Multiarray> rows = cursor.source->next();
      while (rows && rows->empty()) rows = cursor.source->next();
      if (!rows) continue;
      cursor.rows = std::move(*rows);
      cursor.row = 0;
      merge_heap_.emplace(time_of(cursor.rows, 0), cursor_index);
    }
  }

  const Schema& schema_;
  std::vector<Cursor> cursors_;
  std::vector<size_t> exhausted_cursors_;
  std::priority_queue<HeapEntry, std::vector<HeapEntry>, std::greater<>> merge_heap_;
};

}  // namespace

std::unique_ptr<RowSource> merge_by_time(std::vector<std::unique_ptr<RowSource>> sources, const Schema& schema) {
  return std::make_unique<MergedSource>(std::move(sources), schema);
}

}  // namespace braid
