#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

struct XXH3_state_s;

namespace braid {

// The 64-bit XXH3 of some bytes, as `xxhsum -H3` prints it.
class Checksum {
 public:
  Checksum();
  Checksum(const Checksum& other);
  Checksum& operator=(const Checksum& other);
  ~Checksum();

  void add(std::string_view bytes);
  uint64_t value() const;
  std::string hex() const;

  // A restored checksum continues where the saved one was.
  void persist(auto& state) {
    for (const std::span<std::byte> field : get_fields()) state.raw(field.data(), field.size());
  }

 private:
  std::array<std::span<std::byte>, 5> get_fields();

  XXH3_state_s* state_;
};

uint64_t compute_checksum(std::string_view bytes);

// Returns the object representation of `value`.
template <class T>
std::string_view get_bytes(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

}  // namespace braid
