#pragma once

#include <filesystem>
#include <fstream>
#include <string>

#include <memory>
#include <optional>
#include "runtime/os/output_file.h"

namespace braid {

// An append-only file of fixed-size checksummed entries that survives a process crash. It is first read up to its last
// valid entry, and then appended to from there. Compaction replaces the entries with a summary of them.
class Journal {
 public:
  // `kind` names the entries' type and version. Reading begins after `skip_count` entries. Blocks until the file is
  // locked, and throws if it is of another kind.
  Journal(const std::filesystem::path& path, std::string_view kind, size_t entry_bytes, uint64_t skip_count = 0);

  // Whether the file at `path` is a journal of `kind`.
  static bool has_kind(const std::filesystem::path& path, std::string_view kind);

  // Returns the summary that the last `compact` wrote, or nullopt if it is missing or corrupt. For a kind of journal
  // that is compacted, call this before `read`. Reading then begins with the first entry after the summary.
  std::optional<std::string> read_summary();
  // Reads the next entry into `entry`. Returns false at the first entry that is missing or corrupt.
  bool read(void* entry);
  // Ends reading. The next entry is written at `index`, overwriting any existing one.
  void seek_to_entry(uint64_t index);
  void truncate() { file_->truncate(); }
  void add(const void* entry);
  void flush();
  // Ends reading, and atomically replaces the file with one of `kind` that holds only `summary`. Later entries have
  // `entry_bytes`, and are counted from 0. The new file is not synced.
  void compact(std::string_view kind, size_t entry_bytes, std::string_view summary);
  // Whether the entries are large enough, also relative to the summary, to amortize the cost of `compact`.
  bool is_compaction_due() const;

  const std::filesystem::path& get_path() const { return path_; }
  // The number of entries read or added.
  uint64_t entries() const { return entry_count_; }
  // Whether the file is long enough for `entry_count` entries.
  bool holds(uint64_t entry_count) const { return std::filesystem::file_size(path_) >= get_entry_offset(entry_count); }

 private:
  uint64_t get_entry_offset(uint64_t entry) const {
    return first_entry_offset_ + entry * (entry_bytes_ + sizeof(uint64_t));
  }

  std::filesystem::path path_;
  uint64_t first_entry_offset_;
  size_t entry_bytes_;
  std::unique_ptr<OutputFile> file_;
  std::ifstream input_;
  uint64_t entry_count_;
  std::string unflushed_;
};

}  // namespace braid
