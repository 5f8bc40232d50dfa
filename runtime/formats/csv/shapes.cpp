#include "runtime/formats/csv/shapes.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <optional>

namespace braid::csv {
namespace {

// The magnitudes that a number of this sign may have, in the field and in a Record.
Range get_magnitude_range(const Field& field, Type type, bool negative) {
  const Range representable =
      type == Type::i64 ? Range::of<int32_t>() : Range{Range::of<int32_t>().min, Range::of<uint32_t>().max};
  const int64_t min = std::max(field.range.min, representable.min);
  const int64_t max = std::min(field.range.max, representable.max);
  return negative ? Range{std::max<int64_t>(-max, 0), -min} : Range{std::max<int64_t>(min, 0), max};
}

// Returns the fewest chunks that hold the digits of the eight columns from `first_column`.
Shape::Chunks make_chunks(const Shape& shape, size_t first_column, size_t line_end) {
  using Chunks = Shape::Chunks;
  const auto for_each_digit = [&](auto visit) {
    for (size_t group = 0; group < Shape::groups; ++group) {
      for (size_t lane = 0; lane < Chunks::columns * Shape::group_digits; ++lane) {
        visit(group, lane, size_t{shape.digit_offsets[group][first_column * Shape::group_digits + lane]});
      }
    }
  };
  Chunks chunks{};
  for (size_t covered = 0;; ++chunks.count) {
    size_t first = line_end;
    for_each_digit([&](size_t /*group*/, size_t /*lane*/, size_t offset) {
      if (offset >= covered) first = std::min(first, offset);
    });
    if (first == line_end) return chunks;
    const size_t start = std::min(first, shape_bytes - Chunks::bytes);
    covered = start + Chunks::bytes;
    chunks.starts[chunks.count] = start;
    for_each_digit([&](size_t group, size_t lane, size_t offset) {
      const bool within = offset >= first && offset < std::min(covered, line_end);
      chunks.offsets[chunks.count][group][lane] = within ? offset - start : Chunks::not_in_chunk;
    });
  }
}

bool matches_pattern(const Shape& shape, std::string_view text) {
  for (size_t i = 0; i < text.size(); ++i) {
    if (static_cast<uint8_t>(text[i] - shape.pattern[i]) > shape.tolerance[i]) return false;
  }
  return true;
}

// Returns nullopt if lines of this shape need the slow path.
std::optional<Shape> make_shape(const Schema& schema, std::string_view text, const Line& line) {
  if (schema.columns.size() > shape_columns) return std::nullopt;
  Shape shape{};
  std::ranges::copy(text, shape.pattern.begin());
  std::fill(shape.tolerance.begin() + text.size(), shape.tolerance.end(), 255);
  for (auto& offsets : shape.digit_offsets) offsets.fill(text.size() - 1);

  for (size_t i = 0; i < line.values.size(); ++i) {
    const Field& field = (*line.form)[i];
    const auto& [digits, negative, number] = line.values[i];
    if (digits.empty()) return std::nullopt;
    std::fill_n(&shape.pattern[digits.begin() - text.begin()], digits.size(), '0');
    std::fill_n(&shape.tolerance[digits.begin() - text.begin()], digits.size(), 9);
    if (field.kind == Field::Kind::unused) continue;
    if (field.kind != Field::Kind::stored) return std::nullopt;
    const Range allowed = get_magnitude_range(field, schema.columns[field.column].type, negative);
    if (allowed.min > allowed.max || digits.size() > Shape::groups * Shape::group_digits) return std::nullopt;

    shape.sign.columns[field.column] = negative ? ~0U : 0;
    shape.min_magnitude.columns[field.column] = allowed.min;
    shape.span.columns[field.column] = allowed.max - allowed.min;
    for (size_t from_last = 0; from_last < digits.size(); ++from_last) {
      const size_t lane_byte = (field.column + 1) * Shape::group_digits - 1 - from_last % Shape::group_digits;
      shape.digit_offsets[from_last / Shape::group_digits][lane_byte] = digits.end() - 1 - from_last - text.begin();
    }
  }
  return shape;
}

}  // namespace

Shapes::Shapes(const Schema& schema)
    : schema_(schema), tag_mask_(schema.forms.size() > 1 ? 0xff : 0), slots_(size_t{1} << slot_bits) {
  shapes_.reserve(max_shapes);
}

void Shapes::learn(std::string_view text, const Line& line) {
  if (text.size() > shape_bytes) return;
  std::array<uint64_t, 2> non_digits{};
  for (size_t i = 0; i < text.size(); ++i) {
    non_digits[i / block_bytes] |= uint64_t{!absl::ascii_isdigit(text[i])} << i % block_bytes;
  }
  const uint64_t key = compute_shape_key(non_digits, text.front() & tag_mask_);
  // A line of a known shape comes here if it ends a block, or has a number that is too large for a Record.
  if (const Shape* known = find(key); known != nullptr && matches_pattern(*known, text)) return;

  const std::optional<Shape> shape = make_shape(schema_, text, line);
  if (!shape) return;
  if (shapes_.size() == max_shapes) {
    shapes_.clear();
    std::ranges::fill(slots_, Slot{});
  }
  Slot& slot = slots_[find_slot(key)];
  if (slot.shape == nullptr) slot = {key, &shapes_.emplace_back()};
  *slot.shape = *shape;
  for (size_t i = 0; i < shape->chunks.size(); ++i) {
    slot.shape->chunks[i] = make_chunks(*shape, i * Shape::Chunks::columns, text.size() - 1);
  }
  has_long_lines_ |= text.size() > block_bytes;
  has_wide_numbers_ |=
      std::ranges::any_of(shape->digit_offsets.back(), [&](uint8_t offset) { return offset != text.size() - 1; });
}

}  // namespace braid::csv
