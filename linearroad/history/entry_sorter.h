#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "linearroad/scratch/scratch_file.h"

namespace braid::lr {

// A row of a history in 16 bytes, laid out as Highway sorts them.
struct alignas(16) Entry {
  uint64_t value;
  uint64_t key;
};

// Sorts any number of entries by key in bounded memory: sorted runs go to a scratch file, and are merged.
class EntrySorter {
 public:
  explicit EntrySorter(const std::filesystem::path& scratch, size_t run_entries = 1 << 22)
      : file_(scratch), run_entries_(run_entries) {}

  void add(Entry entry) {
    if (entries_.size() == run_entries_) spill();
    entries_.push_back(entry);
  }
  // Passes all entries to `visit` in key order, in chunks. Call only once.
  void drain(const std::function<void(std::span<const Entry>)>& visit);

 private:
  void sort();
  void spill();

  ScratchFile file_;
  size_t run_entries_;
  std::vector<Entry> entries_;
};

}  // namespace braid::lr
