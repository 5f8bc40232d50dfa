#include "runtime/formats/csv/vector_scan.h"

#include <cstring>

#define HWY_WANT_AVX3_DL
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "runtime/formats/csv/vector_scan.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace braid::csv::HWY_NAMESPACE {

// Arm's scalable vectors are built-in types, so their operations are not found by their arguments.
using namespace hwy::HWY_NAMESPACE;

// Only a processor that can permute a full block gains from more than eight columns at a time.
constexpr CappedTag<uint8_t, HWY_TARGET == HWY_AVX3_DL ? block_bytes : Shape::Chunks::columns * Shape::group_digits>
    bytes;

// Bit i is the result of `predicate` for byte i of 64. `predicate` receives the offset of each vector.
template <class Predicate>
HWY_INLINE uint64_t make_bit_mask(Predicate predicate) {
  uint64_t all = 0;
  for (size_t offset = 0; offset < block_bytes; offset += Lanes(bytes)) {
    uint64_t vector_bits = 0;
    StoreMaskBits(bytes, predicate(offset), reinterpret_cast<uint8_t*>(&vector_bits));
    all |= vector_bits << offset;
  }
  return all;
}

size_t find_line_starts(std::string_view text, char terminator, uint32_t* starts) {
  const auto* data = reinterpret_cast<const uint8_t*>(text.data());
  size_t count = 0;
  size_t block = 0;
  for (; block + block_bytes <= text.size(); block += block_bytes) {
    uint64_t ends =
        make_bit_mask([&](size_t offset) { return Eq(LoadU(bytes, data + block + offset), Set(bytes, terminator)); });
    // Always two at a time: a branch on whether the block ends one line or two would be unpredictable.
    do {
      for (int i = 0; i < 2; ++i) {
        starts[count] = block + hwy::Num0BitsBelowLS1Bit_Nonzero64(ends | uint64_t{1} << 63) + 1;
        count += ends != 0;
        ends &= ends - 1;
      }
    } while (ends != 0);
  }
  for (; block < text.size(); ++block) {
    if (text[block] == terminator) starts[count++] = block + 1;
  }
  return count;
}

#if HWY_TARGET == HWY_SCALAR

// With no vectors, every line takes the slow path.
size_t read_shaped_lines(const char* /*text*/, const uint32_t* /*starts*/, const Shapes& /*shapes*/,
                         std::span<Record> /*records*/) {
  return 0;
}
void append_records(std::span<const Record, max_records> /*records*/, size_t /*count*/, Multiarray& /*rows*/) {}

#else

constexpr Repartition<uint16_t, decltype(bytes)> pairs;
constexpr Repartition<uint32_t, decltype(bytes)> words;
using Bytes = Vec<decltype(bytes)>;
using Words = Vec<decltype(words)>;

HWY_INLINE auto is_digit(Bytes text) { return Lt(Sub(text, Set(bytes, '0')), Set(bytes, 10)); }

// The characters of the first `groups` groups of digits, for a vector of columns from `column`.
template <size_t blocks, size_t groups>
HWY_INLINE void gather_digits(const uint8_t* line, const Shape& shape, size_t column, Bytes& low, Bytes& middle,
                              Bytes& top) {
  const auto for_each_group = [&](auto visit) {
    visit(0, low);
    visit(1, middle);
    if (groups > 2) visit(2, top);
  };
#if HWY_TARGET == HWY_AVX3_DL
  for_each_group([&](size_t group, Bytes& gathered) {
    const __m512i offsets = Load(bytes, &shape.digit_offsets[group][column * Shape::group_digits]).raw;
    gathered.raw =
        blocks == 1 ? _mm512_maskz_permutexvar_epi8(~0ULL, offsets, LoadU(bytes, line).raw)
                    : _mm512_permutex2var_epi8(LoadU(bytes, line).raw, offsets, LoadU(bytes, line + block_bytes).raw);
  });
#else
  const Shape::Chunks& chunks = shape.chunks[column / Shape::Chunks::columns];
  const size_t lane = column % Shape::Chunks::columns * Shape::group_digits;
  for (size_t chunk = 0; chunk < chunks.count; ++chunk) {
    const Bytes text = LoadDup128(bytes, line + chunks.starts[chunk]);
    for_each_group([&](size_t group, Bytes& gathered) {
      gathered = Or(gathered, TableLookupBytesOr0(text, Load(bytes, &chunks.offsets[chunk][group][lane])));
    });
  }
#endif
}

// Converts each four characters to a number. A line terminator is below '0', and so counts as 0.
HWY_INLINE Words parse_four_digits(Bytes text) {
  const Bytes digits = SaturatedSub(text, Set(bytes, '0'));
#if HWY_TARGET == HWY_AVX3_DL
  const __m512i two_digits = _mm512_maddubs_epi16(digits.raw, Set(pairs, (1 << 8) + 10).raw);
  return Words{_mm512_madd_epi16(two_digits, Set(words, (1 << 16) + 100).raw)};
#elif HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3
  const __m256i two_digits = _mm256_maddubs_epi16(digits.raw, Set(pairs, (1 << 8) + 10).raw);
  return Words{_mm256_madd_epi16(two_digits, Set(words, (1 << 16) + 100).raw)};
#else
  const auto two_digits = ShiftRight<8>(Mul(BitCast(pairs, digits), Set(pairs, (10 << 8) + 1)));
  return ShiftRight<16>(Mul(BitCast(words, two_digits), Set(words, (100 << 16) + 1)));
#endif
}

template <size_t blocks, size_t groups>
HWY_INLINE bool read_numbers(const uint8_t* line, const Shape& shape, Record& record) {
  Words excess = Zero(words);
  const auto check_limit = [&](Words values, Words max_values) {
    excess = Or(excess, Xor(Min(values, max_values), values));
  };
#pragma GCC unroll 4
  for (size_t column = 0; column < shape_columns; column += Lanes(words)) {
    Bytes low = Zero(bytes);
    Bytes middle = low;
    Bytes top = low;
    gather_digits<blocks, groups>(line, shape, column, low, middle, top);
    Words magnitude = Add(parse_four_digits(low), Mul(parse_four_digits(middle), Set(words, 10'000)));
    if (groups > 2) {
      // A number that does not fit 32 bits has too many hundred millions, or makes the sum wrap.
      const Words hundred_millions = Mul(parse_four_digits(top), Set(words, 100'000'000));
      magnitude = Add(magnitude, hundred_millions);
      check_limit(parse_four_digits(top), Set(words, UINT32_MAX / 100'000'000));
      check_limit(hundred_millions, magnitude);
    }
    check_limit(Sub(magnitude, Load(words, &shape.min_magnitude.columns[column])),
                Load(words, &shape.span.columns[column]));
    const Words sign = Load(words, &shape.sign.columns[column]);
    Store(Sub(Xor(magnitude, sign), sign), words, &record.columns[column]);
  }
  return AllTrue(words, Eq(excess, Zero(words)));
}

template <size_t blocks>
HWY_INLINE const Shape* find_shape(const uint8_t* line, size_t length, const Shapes& shapes) {
  if (length > blocks * block_bytes) return nullptr;
  std::array<uint64_t, 2> in_line{~uint64_t{0}, 0};
  in_line[blocks > 1 && length > block_bytes ? 1 : 0] = ~uint64_t{0} >> (0 - length) % block_bytes;
  std::array<uint64_t, 2> non_digits{};
  for (size_t block = 0; block < blocks; ++block) {
    const uint8_t* start = line + block * block_bytes;
    non_digits[block] =
        in_line[block] & ~make_bit_mask([&](size_t offset) { return is_digit(LoadU(bytes, start + offset)); });
  }
  const Shape* shape = shapes.find(compute_shape_key(non_digits, line[0] & shapes.get_tag_mask()));
  if (shape == nullptr) return nullptr;
  Bytes mismatches = Zero(bytes);
  for (size_t offset = 0; offset < blocks * block_bytes; offset += Lanes(bytes)) {
    const Bytes above = Sub(LoadU(bytes, line + offset), Load(bytes, &shape->pattern[offset]));
    mismatches = Or(mismatches, SaturatedSub(above, Load(bytes, &shape->tolerance[offset])));
  }
  return AllTrue(bytes, Eq(mismatches, Zero(bytes))) ? shape : nullptr;
}

// Two loops, because the processor overlaps the lines of two short chains of work better than those of one long one.
template <size_t blocks, size_t groups>
size_t read_lines(const uint8_t* text, const uint32_t* starts, const Shapes& shapes, std::span<Record> records) {
  std::array<const Shape*, max_records> found;
  size_t matched_count = 0;
  for (; matched_count < records.size(); ++matched_count) {
    found[matched_count] =
        find_shape<blocks>(text + starts[matched_count], starts[matched_count + 1] - starts[matched_count], shapes);
    if (found[matched_count] == nullptr) break;
  }
  size_t read_count = 0;
  while (read_count < matched_count &&
         read_numbers<blocks, groups>(text + starts[read_count], *found[read_count], records[read_count]))
    ++read_count;
  return read_count;
}

size_t read_shaped_lines(const char* text, const uint32_t* starts, const Shapes& shapes, std::span<Record> records) {
  constexpr std::array readers{read_lines<1, 2>, read_lines<1, 3>, read_lines<2, 2>, read_lines<2, 3>};
  return readers[2 * shapes.has_long_lines() + shapes.has_wide_numbers()](reinterpret_cast<const uint8_t*>(text),
                                                                          starts, shapes, records);
}

// Four columns of four records, from `column` on.
HWY_INLINE void transpose(const Record* records, size_t column, uint32_t* to) {
  constexpr FixedTag<uint32_t, 4> four;
  const auto record = [&](size_t i) { return Load(four, &records[i].columns[column]); };
  const auto store_two = [&](auto even_rows, auto odd_rows, uint32_t* first) {
    Store(InterleaveLower(four, even_rows, odd_rows), four, first);
    Store(InterleaveUpper(four, even_rows, odd_rows), four, first + max_records);
  };
  const auto upper_even = InterleaveUpper(four, record(0), record(2));
  const auto upper_odd = InterleaveUpper(four, record(1), record(3));
  store_two(InterleaveLower(four, record(0), record(2)), InterleaveLower(four, record(1), record(3)), to);
  store_two(upper_even, upper_odd, to + 2 * max_records);
}

template <class T>
void narrow(const uint32_t* __restrict from, size_t count, T* __restrict to) {
  for (size_t i = 0; i < count; ++i) to[i] = static_cast<T>(static_cast<int32_t>(from[i]));
}

void append_records(std::span<const Record, max_records> records, size_t count, Multiarray& rows) {
  alignas(block_bytes) std::array<uint32_t, shape_columns * max_records> columns;
  for (size_t column = 0; column < rows.schema().columns.size(); column += 4) {
    for (size_t row = 0; row < count; row += 4) transpose(&records[row], column, &columns[column * max_records + row]);
  }
  rows.resize(rows.size() + count);
  for (size_t column = 0; column < rows.schema().columns.size(); ++column) {
    rows.visit(column, [&](auto all) { narrow(&columns[column * max_records], count, all.last(count).data()); });
  }
}

#endif

}  // namespace braid::csv::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace braid::csv {

HWY_EXPORT(find_line_starts);
HWY_EXPORT(read_shaped_lines);
HWY_EXPORT(append_records);

size_t find_line_starts(std::string_view text, char terminator, uint32_t* starts) {
  return HWY_DYNAMIC_DISPATCH(find_line_starts)(text, terminator, starts);
}

size_t read_shaped_lines(const char* text, const uint32_t* starts, const Shapes& shapes, std::span<Record> records) {
  return HWY_DYNAMIC_DISPATCH(read_shaped_lines)(text, starts, shapes, records);
}

void append_records(std::span<const Record, max_records> records, size_t count, Multiarray& rows) {
  HWY_DYNAMIC_DISPATCH(append_records)(records, count, rows);
}

}  // namespace braid::csv
#endif
