#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "runtime/formats/csv/line_reader.h"

// A line's shape is the line with every digit made 0. A file of millions of lines has a few hundred shapes. Once one
// line has been read by the slow path, the offsets of the numbers are known for every line of its shape, and those
// lines can be read with a few vector instructions, whatever their separators, quotes or spaces.
namespace braid::csv {

constexpr size_t block_bytes = 64;               // most lines fit in one, with their terminator
constexpr size_t shape_bytes = 2 * block_bytes;  // the longest line that has a shape
constexpr size_t shape_columns = 16;

// One row's columns, each truncated to 32 bits.
struct alignas(64) Record {
  std::array<uint32_t, shape_columns> columns;
};

struct alignas(64) Shape {
  static constexpr size_t group_digits = 4;
  static constexpr size_t groups = 3;

  // A line fits if each byte is `pattern`'s or at most `tolerance` above it: 9 for the digits of a number, 255 after
  // the line's end, and else 0.
  std::array<uint8_t, shape_bytes> pattern;
  std::array<uint8_t, shape_bytes> tolerance;
  // For each column, the offsets in the line of its last four digits, of the four before those, and so on. A digit that
  // the number does not have is taken from the line's end, which counts as 0.
  std::array<std::array<uint8_t, shape_columns * group_digits>, groups> digit_offsets;
  Record sign;  // all ones for a negative number
  // A number is in range if its magnitude is `min_magnitude` to `min_magnitude` + `span`.
  Record min_magnitude;
  Record span;

  // `digit_offsets` again, for processors that shuffle 16 bytes at a time, for eight columns at a time.
  struct Chunks {
    static constexpr size_t bytes = 16;
    static constexpr size_t columns = 8;
    static constexpr size_t max_count = shape_bytes / bytes;
    static constexpr uint8_t not_in_chunk = 0x80;

    uint8_t count;
    std::array<uint8_t, max_count> starts;  // in the line
    alignas(32) std::array<std::array<std::array<uint8_t, columns * group_digits>, groups>, max_count> offsets;
  };
  std::array<Chunks, shape_columns / Chunks::columns> chunks;
};

// The hash key of a shape: the bit mask of its non-digits, and the tag if that leads the line.
constexpr uint64_t compute_shape_key(const std::array<uint64_t, 2>& non_digits, uint8_t tag) {
  constexpr uint64_t multiplier = 0x9e3779b97f4a7c15;
  return (non_digits[0] + non_digits[1] * multiplier + tag) * multiplier | 1;
}

// A cache of the shapes seen so far.
class Shapes {
 public:
  explicit Shapes(const Schema& schema);

  // `text` is the line with its terminator.
  void learn(std::string_view text, const Line& line);

  // A shape that may fit a line with this key; null if there is none.
  const Shape* find(uint64_t key) const { return slots_[find_slot(key)].shape; }
  uint8_t get_tag_mask() const { return tag_mask_; }
  // Whether a number in any cached shape has more than two groups of digits.
  bool has_wide_numbers() const { return has_wide_numbers_; }
  // Whether any cached shape is longer than a block.
  bool has_long_lines() const { return has_long_lines_; }

 private:
  static constexpr int slot_bits = 13;
  static constexpr size_t max_shapes = 2048;

  struct Slot {
    uint64_t key = 0;
    Shape* shape = nullptr;
  };

  size_t find_slot(uint64_t key) const {
    size_t slot = key >> (64 - slot_bits);
    while (slots_[slot].key != key && slots_[slot].key != 0) slot = (slot + 1) % (size_t{1} << slot_bits);
    return slot;
  }

  const Schema& schema_;
  uint8_t tag_mask_;
  bool has_wide_numbers_ = false;
  bool has_long_lines_ = false;
  std::vector<Slot> slots_;
  std::vector<Shape> shapes_;  // never reallocated
};

}  // namespace braid::csv
