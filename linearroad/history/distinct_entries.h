#pragma once

#include <format>
#include <optional>

#include "linearroad/history/entry_sorter.h"
#include "linearroad/history/share_spool.h"

namespace braid::lr {

// Rereads the history, and throws at the first row with `key` whose value differs from an earlier row's.
template <class Rows>
[[noreturn]] void throw_conflict(const HistoryShare& share, uint64_t key) {
  std::optional<uint64_t> first_value;
  share.blame([&](const Multiarray& batch) -> std::optional<BadRow> {
    const Rows rows(batch);
    for (size_t row = 0; row < batch.size(); ++row) {
      const Entry entry = rows.make_entry(row);
      if (entry.key != key) continue;
      if (!first_value) first_value = entry.value;
      if (entry.value != *first_value) {
        return BadRow{row, std::format("an earlier row has {} too, with other values; keep one", rows.format_key(row))};
      }
    }
    return std::nullopt;
  });
  throw Error("the history's source changed while it was being loaded");
}

// Visits, in key order, the rows whose expressway `spool` accepts. Exact duplicates are visited once. `Rows` is a view
// of a batch of the history, with `xways`, `make_entry(row)` and `format_key(row)`.
template <class Rows, class Visitor>
void for_each_distinct_entry(const HistoryShare& share, const ShareSpool& spool, Visitor visit) {
  EntrySorter sorter(share.scratch);
  share.read([&](const Multiarray& batch) {
    const Rows rows(batch);
    for (size_t row = 0; row < batch.size(); ++row) {
      if (spool.accepts_xway(rows.xways[row])) sorter.add(rows.make_entry(row));
    }
  });
  Entry last{.key = UINT64_MAX};
  sorter.drain([&](std::span<const Entry> entries) {
    for (const Entry& entry : entries) {
      if (entry.key != last.key) {
        visit(entry);
      } else if (entry.value != last.value) {
        throw_conflict<Rows>(share, entry.key);
      }
      last = entry;
    }
  });
}

}  // namespace braid::lr
