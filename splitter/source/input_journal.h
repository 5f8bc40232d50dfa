#pragma once

#include <sys/stat.h>

#include <array>
#include <deque>
#include <memory>
#include <span>

#include "proto/batch/batch.h"
#include "runtime/dataflow/role.h"
#include "runtime/storage/journal.h"

namespace braid {

// The part of a file that a checkpoint depends on.
struct FileMark {
  void persist(auto& state) { state(identity, checked_bytes, checksum, is_complete); }

  uint64_t identity = 0;
  uint64_t checked_bytes = 0;
  uint64_t checksum = 0;
  bool is_complete = false;  // the file ended there
};

// Throws if there is no file at `path`.
struct stat get_file_status(const std::string& path);
// Returns a hash of `path`, and of the size and change times in `status`, which any write alters.
uint64_t get_file_identity(const std::string& path, const struct stat& status);

// Lets a FileSource refuse input that has changed since an earlier process read it. Holds a mark for each file at the
// latest checkpoint, and a checksum of each slice since. A checkpoint starts a new journal, in the other of two files.
class InputJournal {
 public:
  // Creates the journal if there is none, and otherwise verifies `paths` against it. That reads the marked bytes of a
  // file only if its identity has changed. `context` must outlive this object.
  InputJournal(const RoleContext& context, std::span<const std::string> paths);

  // Journals `rows`, the slice of the batch with `metadata`, which follow `previous_row_count` others. Throws if the
  // journal has another slice for that batch.
  void add_slice(const BatchMetadata& metadata, const Multiarray& rows, uint64_t previous_row_count);
  // The same for the end of the input, before batch `batch_sequence` and after `row_count` rows.
  void add_end(uint64_t batch_sequence, uint64_t row_count);
  // Replaces the slices before `batch_sequence` by `marks`, one for each file.
  void truncate(uint64_t batch_sequence, std::span<const FileMark> marks);

  const std::filesystem::path& get_path() const { return journals_[current_]->get_path(); }
  bool is_replaying(uint64_t batch_sequence) const { return batch_sequence < first_batch_ || !expected_.empty(); }

 private:
  // The first entry of a journal has its first batch and the number of marks. The marks follow, and then the slices.
  struct Entry {
    uint64_t key;    // a slice's batch sequence, or a file's identity
    uint64_t count;  // of rows or bytes
    uint64_t checksum;
    uint64_t is_complete;
  };

  void write(std::span<const FileMark> marks);
  void verify_file(const std::string& path, const Entry& mark) const;
  void skip_to(uint64_t batch_sequence);
  void append(const Entry& entry);

  const ReaderPlan& plan_;
  std::array<std::unique_ptr<Journal>, 2> journals_;
  size_t current_ = 0;
  uint64_t first_batch_ = 0;
  std::deque<Entry> expected_;  // the slices that an earlier process sent, and this one has yet to
};

}  // namespace braid
