#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "linearroad/history/packing.h"
#include "linearroad/scratch/scratch_file.h"
#include "proto/query_function.h"

namespace braid::lr {

// Spills the records of a history to disk, so that it is packed once however many copies are stored. Each copy offsets
// XWay by a stride, so each may map a different residue (XWay modulo the shard count) to this shard.
class ShareSpool {
 public:
  explicit ShareSpool(const HistoryShare& share);

  // True if some copy of the expressway belongs to this shard.
  bool accepts_xway(uint16_t xway) const { return accepted_xways_[xway]; }
  uint32_t get_residue(uint32_t xway) const { return xway % share_.shards; }
  void add(const Record& record);
  // Visits this shard's records, ordered by copy and then by insertion. Each copy offsets `xway` by its stride and `id`
  // by `id_stride`.
  void replay(int64_t id_stride, const std::function<void(const Record&)>& visit);

  // 0 if the history is not multiplied.
  int64_t get_stride(const std::string& field) const;

 private:
  // The records of one residue. No record spans two pages.
  struct SpillPartition {
    std::string open_page;
    std::vector<std::pair<uint64_t, size_t>> pages;  // offset and size
  };

  uint32_t get_copy_residue(uint32_t copy) const;
  void write_page(SpillPartition& partition);

  const HistoryShare& share_;
  ScratchFile file_;
  std::map<uint32_t, SpillPartition> partitions_;
  std::vector<bool> accepted_xways_;
};

}  // namespace braid::lr
