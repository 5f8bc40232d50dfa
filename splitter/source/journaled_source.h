#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "proto/row_source.h"
#include "runtime/storage/journal.h"
#include "splitter/source/row_checksum.h"

namespace braid {

// A source that is reread from its start after each failure. Journals a checksum of every batch. Rows that an earlier
// process journaled are returned in the same batches; `next` throws if they have changed.
class JournaledSource : public RowSource {
 public:
  // Creates the journal if `path` does not exist.
  static std::unique_ptr<Journal> open_journal(const std::filesystem::path& path);

  JournaledSource(std::unique_ptr<RowSource> source, const Schema& schema, std::unique_ptr<Journal> journal,
                  std::string name);

  std::optional<Multiarray> next() override;
  std::vector<FileDigest> digests() const override { return source_->digests(); }

  // Flushes the journal. Call before the rows returned so far can cause any output.
  void commit() { journal_->flush(); }
  // Whether an earlier process had read beyond the rows returned so far.
  bool is_replaying() const { return expected_.has_value(); }

 private:
  struct Entry {
    uint64_t row_count;  // 0 at the end of the input
    uint64_t checksum;
  };

  void read_expected_entry();
  std::optional<Multiarray> read_new();
  std::optional<Multiarray> replay_batch();
  Multiarray reread_rows(size_t count);

  std::unique_ptr<RowSource> source_;
  std::string name_;
  std::unique_ptr<Journal> journal_;
  RowChecksum checksum_;
  std::optional<Entry> expected_;
  Multiarray read_ahead_;  // read from the source, and not yet returned
  uint64_t returned_row_count_ = 0;
};

}  // namespace braid
