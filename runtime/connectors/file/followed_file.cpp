#include "runtime/connectors/file/followed_file.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <span>
#include <thread>
#include <utility>

#include "runtime/logging/log.h"
#include "runtime/os/file_descriptor.h"

namespace braid {
namespace {

constexpr std::chrono::milliseconds poll_interval(10);

// One file at the followed path, until it is rotated.
class FileGeneration {
 public:
  explicit FileGeneration(std::string path)
      : path_(std::move(path)), file_(open(path_.c_str(), O_RDONLY | O_CLOEXEC), "read " + path_) {}

  size_t read(std::span<char> to) {
    for (;; std::this_thread::sleep_for(poll_interval)) {
      // Checked before the read, so that nothing which was written before the rotation is missed.
      const bool replaced = is_replaced();
      const size_t count = read_at(offset_, to);
      if (is_rewritten()) return 0;
      offset_ += count;
      tail_.append(to.data(), count);
      tail_.erase(0, tail_.size() - std::min(tail_.size(), max_tail_bytes));
      if (count > 0) return count;
      if (!replaced) continue;
      // As in any file, the last line needs no terminator.
      if (tail_.empty() || tail_.ends_with('\n') || std::exchange(added_terminator_, true)) return 0;
      to[0] = '\n';
      return 1;
    }
  }

 private:
  static constexpr size_t max_tail_bytes = 256;

  size_t read_at(size_t offset, std::span<char> to) const {
    const ssize_t count = pread(file_.get(), to.data(), to.size(), static_cast<off_t>(offset));
    if (count < 0) throw Error("cannot read {}: {}", path_, errno_text());
    return count;
  }

  // The writer may keep appending to a renamed file; it has switched once the new file is not empty.
  bool is_replaced() const {
    struct stat opened{};
    struct stat named{};
    return fstat(file_.get(), &opened) == 0 && stat(path_.c_str(), &named) == 0 && named.st_size > 0 &&
           (named.st_ino != opened.st_ino || named.st_dev != opened.st_dev);
  }

  // Compares contents, because the size does not reveal a truncation if the file has grown again.
  bool is_rewritten() const {
    std::string bytes(tail_.size(), '\0');
    return read_at(offset_ - bytes.size(), bytes) != bytes.size() || bytes != tail_;
  }

  std::string path_;
  FileDescriptor file_;
  size_t offset_ = 0;
  std::string tail_;
  bool added_terminator_ = false;
};

}  // namespace

LiveSource::Feed follow_file(const std::string& path) {
  return [path](const LiveSource::Sink& sink) {
    std::string buffer(64 << 10, '\0');
    while (true) {
      FileGeneration file(path);
      if (!sink.drain_text(path, [&] { return std::string_view(buffer.data(), file.read(buffer)); })) return;
      log::info("{} was rotated", path);
    }
  };
}

}  // namespace braid
