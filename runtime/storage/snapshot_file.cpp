#include "runtime/storage/snapshot_file.h"

#include <atomic>
#include <mutex>

#include "runtime/os/directories.h"
#include "runtime/os/output_file.h"
#include "runtime/os/provenance.h"
#include "runtime/storage/checksum.h"
#include "runtime/storage/io_executor.h"
#include "runtime/text/text_format.h"

namespace braid {
namespace {

namespace fs = std::filesystem;

constexpr uint64_t eviction_bytes = 8 << 20;
// A snapshot must not use the disk space that the output needs. It leaves this much free, plus its own size.
constexpr uint64_t min_free_bytes = 64 << 20;

struct RecordHeader {
  uint64_t bytes;
  uint64_t checksum;
};

// This version covers the state of Braid's own roles and functions, much of which is saved in its memory layout.
constexpr std::string_view format = "Braid checkpoint part 1";

}  // namespace

// The state shared by the node's main thread and the I/O thread.
class SnapshotWriter::File {
 public:
  File(IoExecutor& executor, fs::path temporary_path, std::function<void()> wake)
      : executor_(executor), temporary_path_(std::move(temporary_path)), wake_(std::move(wake)) {}

  void run(const std::function<void(File&)>& job) {
    try {
      if (!failure()) job(*this);
    } catch (const std::exception& error) {
      fail(error.what());
    }
    if (failure()) discard();
    wake_();
  }

  void write(std::string record) {
    if (!output_) {
      create_directory_tree(temporary_path_.parent_path());
      output_.emplace(temporary_path_);
    }
    const uint64_t free_bytes = fs::space(temporary_path_).available;
    if (free_bytes < min_free_bytes + written_byte_count + 2 * record.size()) {
      throw Error("the disk of {} has only {} free", temporary_path_.parent_path().string(),
                  format_byte_size(free_bytes));
    }
    output_->write(get_bytes(RecordHeader{record.size(), compute_checksum(record)}));
    output_->write(record);
    if (written_byte_count + record.size() >= evicted_bytes_ + eviction_bytes) {
      executor_.evict(output_->descriptor());
      evicted_bytes_ = written_byte_count + record.size();
    }
    written_byte_count += record.size();
    const std::scoped_lock lock(mutex_);
    spare_buffers_.push_back(std::move(record));
  }

  void sync_with_directory(const fs::path& file) {
    executor_.sync(file);
    executor_.sync(file.parent_path());
  }

  void commit(const fs::path& path) {
    executor_.sync(temporary_path_);
    output_->close();
    fs::rename(temporary_path_, path);
    executor_.sync(path.parent_path());
    is_durable = true;
  }

  // Buffers are reused, because allocating new memory costs more than filling it.
  std::string take_buffer() {
    const std::scoped_lock lock(mutex_);
    if (spare_buffers_.empty()) return {};
    std::string buffer = std::move(spare_buffers_.back());
    spare_buffers_.pop_back();
    buffer.clear();
    return buffer;
  }

  void fail(const std::string& reason) {
    const std::scoped_lock lock(mutex_);
    if (!failure_) failure_ = reason;
  }
  std::optional<std::string> failure() {
    const std::scoped_lock lock(mutex_);
    return failure_;
  }

  std::atomic<uint64_t> written_byte_count = 0;
  std::atomic<bool> is_durable = false;

 private:
  void discard() {
    output_.reset();
    std::error_code ignored_error;
    fs::remove(temporary_path_, ignored_error);
  }

  IoExecutor& executor_;
  fs::path temporary_path_;
  std::function<void()> wake_;
  std::optional<OutputFile> output_;
  uint64_t evicted_bytes_ = 0;

  std::mutex mutex_;
  std::vector<std::string> spare_buffers_;
  std::optional<std::string> failure_;
};

SnapshotWriter::SnapshotWriter(IoExecutor& executor, fs::path temporary_path, std::function<void()> wake)
    : executor_(executor), file_(std::make_shared<File>(executor, std::move(temporary_path), std::move(wake))) {
  put(std::string(format));
}

void SnapshotWriter::post(std::function<void(File&)> job) {
  executor_.post([file = file_, job = std::move(job)] { file->run(job); });
}

void SnapshotWriter::add(const std::function<void(StateWriter&)>& fill) {
  if (failure()) return;
  std::string record = file_->take_buffer();
  StateWriter state(record);
  fill(state);
  added_bytes_ += record.size();
  post([record = std::move(record)](File& file) mutable { file.write(std::move(record)); });
}

void SnapshotWriter::add_sync_dependency(const fs::path& file) {
  post([file](File& snapshot) { snapshot.sync_with_directory(file); });
}

void SnapshotWriter::commit(const fs::path& path) {
  post([path](File& snapshot) { snapshot.commit(path); });
}

void SnapshotWriter::abort(const std::string& reason) {
  file_->fail(reason);
  post([](File& /*discarded*/) {});
}

uint64_t SnapshotWriter::get_written_bytes() const { return file_->written_byte_count; }
bool SnapshotWriter::is_durable() const { return file_->is_durable; }
std::optional<std::string> SnapshotWriter::failure() const { return file_->failure(); }

SnapshotReader::SnapshotReader(const fs::path& path)
    : path_(path), file_(path, std::ios::binary), unread_bytes_(fs::file_size(path)) {
  std::string found;
  get(found);
  if (found != format) throw Error("unsupported format in {}: got {:?}, expected {:?}", path_.string(), found, format);
}

void SnapshotReader::take(const std::function<void(StateReader&)>& read) {
  RecordHeader header{};
  if (!file_.read(reinterpret_cast<char*>(&header), sizeof header) || header.bytes > unread_bytes_ - sizeof header) {
    throw Error("truncated record in {} at offset {}", path_.string(), offset_);
  }
  unread_bytes_ -= sizeof header + header.bytes;
  record_.resize(header.bytes);
  if (!file_.read(record_.data(), static_cast<std::streamsize>(header.bytes))) {
    throw Error("cannot read the record in {} at offset {}", path_.string(), offset_);
  }
  if (const uint64_t actual = compute_checksum(record_); actual != header.checksum) {
    throw Error("checksum mismatch in {}, record at offset {}: expected {:#x}, got {:#x}", path_.string(), offset_,
                header.checksum, actual);
  }
  offset_ += sizeof header + header.bytes;
  StateReader state(record_);
  read(state);
  if (!state.exhausted()) throw Error("less state was read than was saved; restore must mirror save");
}

}  // namespace braid
