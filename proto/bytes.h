#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string_view>

namespace braid {

// A reference-counted block of memory from any allocator.
struct Bytes {
  std::shared_ptr<std::byte[]> data;
  size_t size = 0;

  // The contents are not initialised.
  static Bytes allocate(size_t size) { return {std::shared_ptr<std::byte[]>(new std::byte[size]), size}; }
  static Bytes copy_of(std::string_view text) {
    Bytes bytes = allocate(text.size());
    text.copy(reinterpret_cast<char*>(bytes.data.get()), text.size());
    return bytes;
  }

  std::string_view text() const { return {reinterpret_cast<const char*>(data.get()), size}; }
};

using Allocator = std::function<Bytes(size_t)>;

}  // namespace braid
