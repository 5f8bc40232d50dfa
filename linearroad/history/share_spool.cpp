#include "linearroad/history/share_spool.h"

namespace braid::lr {
namespace {

constexpr size_t page_bytes = 256 << 10;

}  // namespace

ShareSpool::ShareSpool(const HistoryShare& share)
    : share_(share), file_(share.scratch), accepted_xways_(UINT16_MAX + 1) {
  for (uint32_t copy = 0; copy < share.multiplication.copies; ++copy) partitions_[get_copy_residue(copy)];
  for (uint32_t xway = 0; xway < accepted_xways_.size(); ++xway)
    accepted_xways_[xway] = partitions_.contains(get_residue(xway));
}

int64_t ShareSpool::get_stride(const std::string& field) const {
  return share_.multiplication.copies == 1 ? 0 : share_.multiplication.strides.at(field);
}

uint32_t ShareSpool::get_copy_residue(uint32_t copy) const {
  return get_residue(share_.shard + share_.shards - get_residue(copy * get_stride("XWay")));
}

void ShareSpool::add(const Record& record) {
  SpillPartition& partition = partitions_.at(get_residue(record.xway));
  pack_record(record, partition.open_page);
  if (partition.open_page.size() >= page_bytes) write_page(partition);
}

void ShareSpool::write_page(SpillPartition& partition) {
  partition.pages.emplace_back(file_.size(), partition.open_page.size());
  file_.append(std::as_bytes(std::span(partition.open_page)));
  partition.open_page.clear();
}

void ShareSpool::replay(int64_t id_stride, const std::function<void(const Record&)>& visit) {
  for (auto& [residue, partition] : partitions_) write_page(partition);
  const int64_t xway_stride = get_stride("XWay");
  std::string page;
  for (uint32_t copy = 0; copy < share_.multiplication.copies; ++copy) {
    for (const auto& [offset, size] : partitions_.at(get_copy_residue(copy)).pages) {
      page.resize(size);
      file_.read(offset, std::as_writable_bytes(std::span(page)));
      for (Unpacker records(page); !records.empty();) {
        Record record = records.read_record();
        record.id += copy * id_stride;
        record.xway += copy * xway_stride;
        visit(record);
      }
    }
    share_.show_copies(copy + 1);
  }
}

}  // namespace braid::lr
