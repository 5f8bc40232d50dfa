#include "linearroad/scratch/scratch_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>
#include <format>

#include "proto/error.h"

namespace braid::lr {

ScratchFile::ScratchFile(std::filesystem::path directory) : directory_(std::move(directory)) {
  std::string path = directory_ / "scratch-XXXXXX";
  const int descriptor = mkostemp(path.data(), O_CLOEXEC);
  if (descriptor < 0) throw_io_error("create");
  unlink(path.c_str());
  file_.reset(fdopen(descriptor, "w+"));
  if (!file_) {
    close(descriptor);
    throw_io_error("open");
  }
}

void ScratchFile::append(std::span<const std::byte> bytes) {
  if (bytes.empty()) return;
  if (std::fwrite(bytes.data(), bytes.size(), 1, file_.get()) != 1) throw_io_error("write");
  size_ += bytes.size();
}

void ScratchFile::read(uint64_t offset, std::span<std::byte> buffer) {
  if (buffer.empty()) return;
  if (fseeko(file_.get(), static_cast<off_t>(offset), SEEK_SET) != 0) throw_io_error("flush or seek in");
  if (std::fread(buffer.data(), buffer.size(), 1, file_.get()) != 1) throw_io_error("read");
}

std::string ScratchFile::get_path() const { return std::format("/dev/fd/{}", fileno(file_.get())); }

void ScratchFile::throw_io_error(const char* operation) const {
  throw Error("cannot {} a scratch file in {}: {}", operation, directory_.string(), errno_text());
}

}  // namespace braid::lr
