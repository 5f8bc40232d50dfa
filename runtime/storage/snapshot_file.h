#pragma once

#include <filesystem>
#include <fstream>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "proto/error.h"
#include "proto/state.h"

// A snapshot is one node's part of a checkpoint: a file of checksummed records. The first is the format version, and
// the node defines the others.
namespace braid {

class IoExecutor;

// No method blocks on I/O or throws an I/O error. After a failure, all writes are ignored.
class SnapshotWriter {
 public:
  // Writes to `temporary_path` until `commit`. `wake` is called on the thread of `executor` after each job.
  SnapshotWriter(IoExecutor& executor, std::filesystem::path temporary_path, std::function<void()> wake);

  // Adds one record, which `fill` writes before `add` returns.
  void add(const std::function<void(StateWriter&)>& fill);
  void put(const auto&... values) {
    add([&](StateWriter& state) { state(values...); });
  }
  // Makes the current contents of `file` durable before the snapshot is committed.
  void add_sync_dependency(const std::filesystem::path& file);
  // Renames the temporary file to `path`, once it is durable.
  void commit(const std::filesystem::path& path);
  void abort(const std::string& reason);

  uint64_t get_added_bytes() const { return added_bytes_; }
  uint64_t get_written_bytes() const;
  // Whether the snapshot is committed, and would survive a machine crash.
  bool is_durable() const;
  std::optional<std::string> failure() const;

 private:
  class File;

  void post(std::function<void(File&)> job);

  IoExecutor& executor_;
  std::shared_ptr<File> file_;
  uint64_t added_bytes_ = 0;
};

// Every method blocks, and throws if the file is truncated or corrupt.
class SnapshotReader {
 public:
  explicit SnapshotReader(const std::filesystem::path& path);

  // Passes the next record to `read`, which must consume all of it.
  void take(const std::function<void(StateReader&)>& read);
  void get(auto&... values) {
    take([&](StateReader& state) { state(values...); });
  }

 private:
  std::filesystem::path path_;
  std::ifstream file_;
  uint64_t offset_ = 0;  // of the next record
  uint64_t unread_bytes_;
  std::string record_;
};

}  // namespace braid
