#include "linearroad/history/entry_sorter.h"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <queue>

namespace braid::lr {
namespace {

// The part of a sorted run that is not yet merged.
struct Run {
  uint64_t next;  // in entries, from the start of the file
  uint64_t end;
  std::vector<Entry> buffer;
  std::span<const Entry> buffered;

  bool refill(ScratchFile& file, size_t max_entries) {
    buffer.resize(std::min<uint64_t>(max_entries, end - next));
    file.read(next * sizeof(Entry), std::as_writable_bytes(std::span(buffer)));
    next += buffer.size();
    buffered = buffer;
    return !buffer.empty();
  }
};

}  // namespace

void EntrySorter::sort() {
  if (std::ranges::is_sorted(entries_, {}, &Entry::key)) return;
  hwy::Sorter()(reinterpret_cast<hwy::uint128_t*>(entries_.data()), entries_.size(), hwy::SortAscending());
}

void EntrySorter::spill() {
  sort();
  file_.append(std::as_bytes(std::span(entries_)));
  entries_.clear();
}

void EntrySorter::drain(const std::function<void(std::span<const Entry>)>& visit) {
  if (file_.size() == 0) {
    sort();
    visit(entries_);
    return;
  }
  spill();
  entries_.shrink_to_fit();

  const uint64_t total = file_.size() / sizeof(Entry);
  std::vector<Run> runs;
  for (uint64_t first = 0; first < total; first += run_entries_) {
    runs.push_back({.next = first, .end = std::min(first + run_entries_, total)});
  }
  const size_t buffer_entries = std::clamp<size_t>(run_entries_ / runs.size(), 1, 1 << 14);
  const auto compare_later = [](const Run* a, const Run* b) {
    return a->buffered.front().key > b->buffered.front().key;
  };
  std::priority_queue<Run*, std::vector<Run*>, decltype(compare_later)> queue;
  for (Run& run : runs) {
    if (run.refill(file_, buffer_entries)) queue.push(&run);
  }
  while (!queue.empty()) {
    Run& run = *queue.top();
    queue.pop();
    const uint64_t limit = queue.empty() ? UINT64_MAX : queue.top()->buffered.front().key;
    const auto end = std::ranges::find_if(run.buffered, [&](const Entry& entry) { return entry.key > limit; });
    visit({run.buffered.begin(), end});
    run.buffered = {end, run.buffered.end()};
    if (!run.buffered.empty() || run.refill(file_, buffer_entries)) queue.push(&run);
  }
}

}  // namespace braid::lr
