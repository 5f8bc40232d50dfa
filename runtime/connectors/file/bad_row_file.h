#pragma once

#include <atomic>
#include <filesystem>
#include <mutex>
#include <optional>

#include "runtime/formats/bad_rows.h"
#include "runtime/os/output_file.h"

namespace braid {

// The bad rows that a run skips, as CSV: file, line, cause and row. The file is created for the first bad row. Text
// that a spreadsheet would evaluate is prefixed with an apostrophe. Thread-safe, except for `persist`.
class BadRowFile {
 public:
  explicit BadRowFile(std::filesystem::path path) : path_(std::move(path)) {}

  // Removes what an earlier process wrote beyond the restored state.
  void truncate();
  void add(const std::string& file, const SkippedRow& row);
  uint64_t rows() const { return row_count_; }
  // The file, line and cause of the first row.
  std::string get_first_failure() {
    const std::scoped_lock lock(mutex_);
    return first_failure_;
  }

  void persist(auto& state) {
    uint64_t row_count = row_count_;
    state(row_count, written_bytes_, first_failure_);
    row_count_ = row_count;
  }

 private:
  std::filesystem::path path_;
  std::mutex mutex_;
  std::optional<OutputFile> file_;
  uint64_t written_bytes_ = 0;
  std::string first_failure_;
  std::atomic<uint64_t> row_count_ = 0;
};

}  // namespace braid
