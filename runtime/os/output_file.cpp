#include "runtime/os/output_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <utility>

#include "proto/error.h"
#include "runtime/os/file_descriptor.h"

namespace braid {

OutputFile::OutputFile(std::filesystem::path path, Mode mode)
    : path_(std::move(path)),
      descriptor_(path_ == "-" ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)
                               : open(path_.c_str(),
                                      O_WRONLY | O_CREAT | O_CLOEXEC | (mode == Mode::keep ? 0 : O_TRUNC), 0666)) {
  if (descriptor_ < 0) throw Error("cannot create {}: {}", path_.string(), errno_text());
}

OutputFile::~OutputFile() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

void OutputFile::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) fail();
    if (written > 0) bytes.remove_prefix(written);
  }
}

void OutputFile::seek(uint64_t offset) {
  if (lseek(descriptor_, static_cast<off_t>(offset), SEEK_SET) < 0) fail();
}

void OutputFile::truncate() {
  const off_t end = lseek(descriptor_, 0, SEEK_CUR);
  // Even when the size is unchanged, truncating makes ext4 flush the file as it is closed.
  if (lseek(descriptor_, 0, SEEK_END) != end && ftruncate(descriptor_, end) != 0) fail();
  seek(end);
}

void OutputFile::fail() const { throw Error("cannot write {}: {}", path_.string(), errno_text()); }

void OutputFile::close() {
  if (::close(std::exchange(descriptor_, -1)) != 0) fail();
}

void sync_to_disk(const std::filesystem::path& path) {
  const FileDescriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC), "open " + path.string());
  if (fsync(file.get()) != 0) throw Error("cannot write {}: {}", path.string(), errno_text());
}

static std::filesystem::path get_temporary_path(const std::filesystem::path& path) { return path.string() + ".part"; }

void reserve_replacement(const std::filesystem::path& path, size_t bytes) {
  OutputFile(get_temporary_path(path)).write(std::string(bytes, ' '));
}

void replace_file(const std::filesystem::path& path, std::string_view contents) {
  const std::filesystem::path temporary_path = get_temporary_path(path);
  OutputFile file(temporary_path, OutputFile::Mode::keep);  // truncating would release the reserved space
  try {
    file.write(contents);
    file.truncate();
    file.close();
  } catch (const Error&) {
    std::filesystem::remove(temporary_path);
    throw;
  }
  std::filesystem::rename(temporary_path, path);
}

}  // namespace braid
