#pragma once

#include <string>

namespace braid {

// The address that a shard node registers, by which query nodes locate its tables.
struct ShardAddress {
  std::string table_prefix;
  std::string server;

  std::string to_string() const { return table_prefix + '@' + server; }
  static ShardAddress parse(const std::string& text) {
    const size_t at = text.find('@');
    return {text.substr(0, at), text.substr(at + 1)};
  }
};

}  // namespace braid
