#include "linearroad/history/packing.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "proto/error.h"

namespace braid::lr {
namespace {

// Holds a value of 64 bits at any offset within a byte.
using BitBuffer = unsigned __int128;
static_assert(std::endian::native == std::endian::little);

[[noreturn]] void throw_corrupt_history() {
  throw Error("a stored history is damaged; find it with `braid db check`, and remove it");
}

}  // namespace

void pack_varint(uint64_t number, std::string& output) {
  for (; number >= 0x80; number >>= 7) output += static_cast<char>(number | 0x80);
  output += static_cast<char>(number);
}

void pack_series(std::span<const int64_t> values, std::string& output) {
  const auto [min_value, max_value] = std::ranges::minmax(values);
  const auto base = static_cast<uint64_t>(min_value);
  const size_t width = std::bit_width(max_value - base);
  pack_varint(base, output);
  pack_varint(width, output);
  if (width == 0) return;
  BitBuffer pending = 0;
  size_t pending_bits = 0;
  for (const int64_t value : values) {
    pending |= BitBuffer{value - base} << pending_bits;
    for (pending_bits += width; pending_bits >= 8; pending_bits -= 8, pending >>= 8)
      output += static_cast<char>(pending);
  }
  if (pending_bits > 0) output += static_cast<char>(pending);
}

void pack_record(const Record& record, std::string& output) {
  pack_varint(record.id, output);
  pack_varint(record.xway, output);
  pack_varint(record.bytes.size(), output);
  output += record.bytes;
}

int64_t Series::operator[](size_t index) const {
  if (width_ == 0) return min_;
  const size_t first_bit = index * width_;
  BitBuffer buffer = 0;
  std::memcpy(&buffer, bits_.data() + first_bit / 8, std::min(sizeof buffer, bits_.size() - first_bit / 8));
  const auto excess = static_cast<uint64_t>((buffer >> first_bit % 8) & ((BitBuffer{1} << width_) - 1));
  return static_cast<int64_t>(min_ + excess);
}

uint64_t Unpacker::read_varint() {
  uint64_t number = 0;
  for (int shift = 0; shift < 64; shift += 7) {
    const auto byte = static_cast<uint8_t>(read_bytes(1).front());
    number |= uint64_t{byte & 0x7fU} << shift;
    if (byte < 0x80) return number;
  }
  throw_corrupt_history();
}

std::string_view Unpacker::read_bytes(size_t count) {
  if (count > remaining_.size()) throw_corrupt_history();
  const std::string_view result = remaining_.substr(0, count);
  remaining_.remove_prefix(count);
  return result;
}

Series Unpacker::read_series(size_t count) {
  const auto min_value = static_cast<int64_t>(read_varint());
  const uint64_t width = read_varint();
  if (width > 64 || count > UINT32_MAX) throw_corrupt_history();
  return {min_value, width, read_bytes((count * width + 7) / 8)};
}

Record Unpacker::read_record() {
  return {.id = static_cast<uint32_t>(read_varint()),
          .xway = static_cast<uint32_t>(read_varint()),
          .bytes = read_bytes(read_varint())};
}

}  // namespace braid::lr
