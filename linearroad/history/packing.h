#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

// The encoding of the packed layouts' blobs.
namespace braid::lr {

// Packed history of one expressway, or of several that are equal modulo the number of shards.
struct Record {
  uint32_t id;
  uint32_t xway;
  std::string_view bytes;
};

// Appends a varint: seven bits per byte, least significant first.
void pack_varint(uint64_t number, std::string& output);
// Appends the minimum, a bit width, and each value's offset from the minimum. `values` must not be empty.
void pack_series(std::span<const int64_t> values, std::string& output);
// Appends the record's id, expressway, byte count and bytes.
void pack_record(const Record& record, std::string& output);

// A packed series, read in place.
class Series {
 public:
  Series(int64_t min_value, size_t width, std::string_view bits) : min_(min_value), width_(width), bits_(bits) {}
  int64_t operator[](size_t index) const;

 private:
  int64_t min_;
  size_t width_;
  std::string_view bits_;
};

// Decodes values from the front of a byte string. Throws if the string is truncated or malformed.
class Unpacker {
 public:
  explicit Unpacker(std::string_view bytes) : remaining_(bytes) {}

  bool empty() const { return remaining_.empty(); }
  uint64_t read_varint();
  std::string_view read_bytes(size_t count);
  Series read_series(size_t count);
  Record read_record();

 private:
  std::string_view remaining_;
};

}  // namespace braid::lr
