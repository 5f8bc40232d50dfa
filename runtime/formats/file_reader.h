#pragma once

#include "proto/column.h"
#include "proto/row_source.h"
#include "runtime/storage/checksum.h"

namespace braid {

// A point between two rows of a file. Offsets count its bytes after decompression and transcoding.
struct FilePosition {
  void persist(auto& state) { state(offset, line_count, latest_time, checked_bytes, checksum); }

  uint64_t offset = 0;
  uint64_t line_count = 0;            // above `offset`; in a file without lines, its rows
  int64_t latest_time = Range{}.min;  // of a schema that is in time order
  uint64_t checked_bytes = 0;         // at least `offset`
  Checksum checksum;                  // of the first `checked_bytes`
};

// The rows of one file, in chunks whose boundaries depend only on the file and on its block size.
class FileReader : public RowSource {
 public:
  // Returns the position after the last chunk that `next` returned.
  virtual FilePosition get_position() const = 0;
  // Continues from `position`, which a reader of the same bytes returned. Call before `next`. Blocks while a compressed
  // file is skipped through.
  virtual void seek(const FilePosition& position) = 0;
};

}  // namespace braid
