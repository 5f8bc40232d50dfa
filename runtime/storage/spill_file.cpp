#include "runtime/storage/spill_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>

#include "runtime/os/directories.h"

namespace braid {

// O_TMPFILE would need no name, but network file systems do not support it.
void SpillFile::create_file() {
  create_directory_tree(directory_);
  std::string path = directory_ / ".spill-XXXXXX";
  file_.emplace(mkostemp(path.data(), O_CLOEXEC), "create a spill file in " + directory_.string());
  unlink(path.c_str());
  end_offset_ = 0;
}

void SpillFile::transfer_block(auto transfer, const Bytes& block, uint64_t offset) const {
  for (size_t done_bytes = 0; done_bytes < block.size;) {
    const ssize_t result = TEMP_FAILURE_RETRY(transfer(
        file_->get(), block.data.get() + done_bytes, block.size - done_bytes, static_cast<off_t>(offset + done_bytes)));
    if (result <= 0) {
      throw Error("cannot use the spill file in {} at offset {}: {}", directory_.string(), offset + done_bytes,
                  result == 0 ? "unexpected end of file" : errno_text());
    }
    done_bytes += result;
  }
}

SpillFile::Extent SpillFile::put(const Bytes& block) {
  if (!file_) create_file();
  transfer_block(pwrite, block, end_offset_);
  ++block_count_;
  return {std::exchange(end_offset_, end_offset_ + block.size), block.size};
}

Bytes SpillFile::take(Extent extent) {
  Bytes block = Bytes::allocate(extent.bytes);
  transfer_block(pread, block, extent.offset);
  if (--block_count_ == 0) file_.reset();
  return block;
}

}  // namespace braid
