#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "proto/digest.h"
#include "proto/multiplication.h"

namespace braid {

// One history in one shard.
struct StoredHistory {
  // Contents.
  std::string function;
  std::string layout;
  uint32_t layout_version = 0;
  std::string contents;  // a digest of the source
  uint32_t copy_count = 1;
  Strides strides;  // of the history's own fields; none for one copy

  // Origin.
  std::string source;
  std::string source_stamp;  // file metadata; an unchanged stamp implies unchanged contents

  // Results of the load.
  std::string table;
  Digest digest;  // of the table's rows
  uint64_t bytes = 0;

  bool satisfies(const StoredHistory& required) const;
};

// Describes a stored shard, or the shard that a run requires.
struct Manifest {
  std::string name;
  uint32_t shard = 0;
  uint32_t shard_count = 1;
  std::string server;  // the series that wrote a managed shard's files
  std::vector<StoredHistory> histories;

  // Whether this shard has all the data of `required`, and none that would change a query result.
  bool satisfies(const Manifest& required) const;
  // False for a load that is in progress or was interrupted, and for a manifest of another format version.
  bool is_usable() const { return !histories.empty(); }
  uint64_t get_total_bytes() const;

  std::string encode() const;
  // Returns an unusable manifest if `text` is not a manifest of this format version.
  static Manifest decode(const std::string& name, std::string_view text);
};

// Derives a shard's name from its contents, so equivalent manifests get the same name.
std::string make_shard_name(const Manifest& manifest);
bool is_shard_name(std::string_view name);

}  // namespace braid
