#pragma once

#include <optional>
#include <string>
#include <vector>

#include "proto/multiarray.h"

namespace braid {

// What was read from one file, after decompression.
struct FileDigest {
  std::string path;
  uint64_t bytes = 0;
  std::string xxh3;
};

// Validated rows of one schema, in order, in batches whose size the source decides.
class RowSource {
 public:
  virtual ~RowSource() = default;

  // Blocks until the next batch, which may be empty, is read. Returns nullopt at the end. Throws on bad input, naming
  // the file and line.
  virtual std::optional<Multiarray> next() = 0;

  // Returns the digests of the files read so far.
  virtual std::vector<FileDigest> digests() const { return {}; }
};

}  // namespace braid
