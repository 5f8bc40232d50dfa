#include "runtime/storage/journal.h"

#include <format>

#include <algorithm>
#include "proto/error.h"
#include "runtime/os/directories.h"
#include "runtime/storage/checksum.h"
#include "runtime/storage/file_lock.h"

namespace braid {
namespace {

constexpr uint64_t min_compaction_bytes = 256 << 10;

struct SummaryHeader {
  uint64_t bytes;
  uint64_t checksum;
};

// After a coordinator crashes, the previous holder of the lock may take a moment to exit, and may replace the file.
std::unique_ptr<OutputFile> open_locked(const std::filesystem::path& path) {
  create_directory_tree(path.parent_path());
  while (true) {
    auto file = std::make_unique<OutputFile>(path, OutputFile::Mode::keep);
    lock_descriptor(file->descriptor(), LockMode::exclusive, path);
    if (is_file_at_path(file->descriptor(), path)) return file;
  }
}

std::string format_journal_header(std::string_view kind) { return std::format("Braid {}\n", kind); }

}  // namespace

bool Journal::has_kind(const std::filesystem::path& path, std::string_view kind) {
  const std::string expected = format_journal_header(kind);
  std::string header(expected.size(), '\0');
  std::ifstream(path, std::ios::binary).read(header.data(), std::ssize(header));
  return header == expected;
}

Journal::Journal(const std::filesystem::path& path, std::string_view kind, size_t entry_bytes, uint64_t skip_count)
    : path_(path),
      first_entry_offset_(format_journal_header(kind).size()),
      entry_bytes_(entry_bytes),
      file_(open_locked(path)),
      input_(path, std::ios::binary),
      entry_count_(skip_count) {
  const std::string expected_header = format_journal_header(kind);
  std::string header(expected_header.size(), '\0');
  // A machine crash can leave a file truncated, or with zeros instead of unwritten data.
  if (!input_.read(header.data(), static_cast<std::streamsize>(header.size())) || header.back() == '\0') {
    input_.close();
    file_->truncate();
    file_->write(expected_header);
  } else if (header != expected_header) {
    throw Error("{} was not written by this version of Braid; resume the run with the one that began it",
                path.string());
  }
  input_.seekg(static_cast<std::streamoff>(get_entry_offset(skip_count)));
}

std::optional<std::string> Journal::read_summary() {
  SummaryHeader header{};
  if (!input_.read(reinterpret_cast<char*>(&header), sizeof header) || header.bytes > file_size(path_))
    return std::nullopt;
  std::string summary(header.bytes, '\0');
  if (!input_.read(summary.data(), std::ssize(summary)) || compute_checksum(summary) != header.checksum)
    return std::nullopt;
  first_entry_offset_ += sizeof header + summary.size();
  return summary;
}

bool Journal::read(void* entry) {
  uint64_t checksum = 0;
  input_.read(static_cast<char*>(entry), static_cast<std::streamsize>(entry_bytes_));
  input_.read(reinterpret_cast<char*>(&checksum), sizeof checksum);
  if (!input_ || checksum != compute_checksum({static_cast<char*>(entry), entry_bytes_})) return false;
  ++entry_count_;
  return true;
}

void Journal::seek_to_entry(uint64_t index) {
  input_.close();
  entry_count_ = index;
  file_->seek(get_entry_offset(index));
}

void Journal::add(const void* entry) {
  const std::string_view bytes(static_cast<const char*>(entry), entry_bytes_);
  unflushed_.append(bytes).append(get_bytes(compute_checksum(bytes)));
  ++entry_count_;
}

void Journal::flush() {
  file_->write(unflushed_);
  unflushed_.clear();
}

void Journal::compact(std::string_view kind, size_t entry_bytes, std::string_view summary) {
  std::string contents = format_journal_header(kind);
  contents.append(get_bytes(SummaryHeader{summary.size(), compute_checksum(summary)})).append(summary);
  std::unique_ptr<OutputFile> file = open_locked(path_.string() + ".compacted");
  file->write(contents);
  file->truncate();
  std::filesystem::rename(file->path(), path_);
  file_ = std::move(file);
  input_.close();
  unflushed_.clear();
  first_entry_offset_ = contents.size();
  entry_bytes_ = entry_bytes;
  entry_count_ = 0;
}

bool Journal::is_compaction_due() const {
  return get_entry_offset(entry_count_) - first_entry_offset_ >= std::max(min_compaction_bytes, first_entry_offset_);
}

}  // namespace braid
