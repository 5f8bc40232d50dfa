#pragma once

#include <filesystem>

#include "runtime/storage/checksum.h"

namespace braid {

// The checksum of the first bytes of a growing file. It chains fixed-size blocks, so it can be continued from a saved
// state by reading less than one block again.
class PrefixChecksum {
 public:
  // Covers the complete blocks.
  struct State {
    uint64_t bytes = 0;
    uint64_t checksum = 0;
  };

  PrefixChecksum() = default;
  explicit PrefixChecksum(State state) : state_(state) {}

  void add(std::string_view bytes);
  // Adds the next bytes of the file at `path`, up to `end_offset` or the end of the file. Blocks.
  void add_file(const std::filesystem::path& path, uint64_t end_offset);

  State get_state() const { return state_; }
  uint64_t get_value() const;

 private:
  State state_;
  Checksum block_checksum_;
  size_t block_bytes_ = 0;  // added to `block_checksum_`
};

}  // namespace braid
