#include "linearroad/validator/answer_parser.h"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <format>
#include <limits>
#include <span>

#include "linearroad/validator/lenient_line_parser.h"
#include "proto/error.h"

namespace braid::lr::validator {
namespace {

// A line's columns by slot. Emit is in thousandths.
using Columns = std::array<int64_t, ignored_slot + 1>;

// Reads up to eight digits at once, and returns how many there were.
int read_digits(const char*& cursor, int64_t& value) {
  static_assert(std::endian::native == std::endian::little);
  static constexpr std::array<int64_t, 9> powers{1,       10,        100,        1'000,      10'000,
                                                 100'000, 1'000'000, 10'000'000, 100'000'000};
  uint64_t bytes = 0;
  std::memcpy(&bytes, cursor, sizeof bytes);
  bytes ^= 0x3030303030303030;
  const int count = std::countr_zero((bytes | (bytes + 0x0606060606060606)) & 0xf0f0f0f0f0f0f0f0) / 8;
  if (count == 0) return 0;
  bytes <<= 64 - 8 * count;
  bytes = (bytes * 10 + (bytes >> 8)) & 0x00ff00ff00ff00ff;
  bytes = (bytes * 100 + (bytes >> 16)) & 0x0000ffff0000ffff;
  value = value * powers[count] + static_cast<uint32_t>(bytes * 10'000 + (bytes >> 32));
  cursor += count;
  return count;
}

// The fast path, for a line of only integers and a plain Emit. Returns the line's newline, or null for any other line.
const char* parse_plain_columns(const char* cursor, std::span<const Slot> slots, Columns& columns) {
  for (const Slot slot : slots) {
    if (*cursor++ != ',') return nullptr;
    const bool negative = *cursor == '-';
    if (negative) ++cursor;
    int64_t value = 0;
    const int digits = read_digits(cursor, value);
    if (digits == 0 || (digits == 8 && read_digits(cursor, value) > 6)) return nullptr;
    if (slot == emit_slot) {
      int64_t thousandths = 0;
      if (*cursor == '.' && read_digits(++cursor, thousandths) != 3) return nullptr;
      value = value * 1000 + thousandths;
    }
    columns[slot] = negative ? -value : value;
  }
  if (*cursor == '\r') ++cursor;
  return *cursor == '\n' ? cursor : nullptr;
}

class Parser {
 public:
  Parser(const AnswerFormat& format, AnswerBatch& batch) : format_(format), layout_(format.layout), batch_(batch) {}

  void parse(std::string_view text, uint64_t first_line) {
    const char* const end = text.data() + text.size();
    line_ = first_line;
    for (const char* cursor = text.data(); cursor != end; cursor += text_.size() + 1, ++line_) {
      const auto type = static_cast<uint8_t>(*cursor - '0');
      Columns columns{};
      const bool typed = type < all_queries.size() && !layout_.get_untyped_query();
      if (const char* newline =
              typed ? parse_plain_columns(cursor + 1, layout_.get_columns(Query{type}), columns) : nullptr) {
        text_ = {cursor, newline};
        add(Query{type}, columns, {});
      } else {
        text_ = {cursor, std::find(cursor, end, '\n')};
        parse_lenient();
      }
    }
  }

 private:
  [[gnu::noinline]] void parse_lenient() {
    const LenientLineParser parsed(text_, has_ignored_column_);
    if (!parsed.all_fields.empty() && try_add_numbers(parsed.all_fields)) return;
    if (parsed.has_invalid_column) throw_line_error("has a column that is not a number");
    const std::span numbers = parsed.numbers;
    if (try_add_numbers(numbers) || (parsed.first_may_be_prefix && try_add_numbers(numbers.subspan(1)))) return;
    if (!parsed.looks_like_answer) {
      batch_.other_lines += text_.find_first_not_of(" \t\r") != std::string_view::npos;
      return;
    }
    const std::optional<Query> query = get_query(numbers);
    if (!query)
      throw_line_error("is not an answer: numbers that begin with a type, 0 to 4; --columns describes other lines");
    if (!format_.judged[*query]) {
      ++batch_.unjudged[*query];
      return;
    }
    std::string hint = "describe it with --columns";
    for (const std::string_view name : layout_names) {
      if (Layout(name).get_columns(*query).size() + 1 != numbers.size()) continue;
      hint = std::format("try --layout {}", name);
      break;
    }
    throw_line_error(std::format("does not fit {}; {}", layout_.describe(*query), hint));
  }

  std::optional<Query> get_query(std::span<const Number> numbers) const {
    if (layout_.get_untyped_query()) return layout_.get_untyped_query();
    if (numbers.empty() || numbers[0].fraction != 0 || numbers[0].integer_part < 0 ||
        numbers[0].integer_part > travel_query)
      return {};
    return all_queries[numbers[0].integer_part];
  }

  // Returns false if the count of `numbers` does not match their type's layout, or a column that is not ignored is
  // text.
  bool try_add_numbers(std::span<const Number> numbers) {
    const std::optional<Query> query = get_query(numbers);
    if (!query) return false;
    if (!layout_.get_untyped_query()) numbers = numbers.subspan(1);
    if (numbers.size() != layout_.get_columns(*query).size()) return false;
    const auto fits = [](const Number& number, Slot slot) { return !number.is_text || slot == ignored_slot; };
    if (!std::ranges::equal(numbers, layout_.get_columns(*query), fits)) return false;
    Columns columns{};
    std::array<float, 2> fractions{};
    for (size_t i = 0; i < numbers.size(); ++i) {
      const Slot slot = layout_.get_columns(*query)[i];
      const auto [integer_part, fraction, is_text] = numbers[i];
      columns[slot] = integer_part;
      if (slot == first_value_slot || slot == second_value_slot) {
        fractions[slot - first_value_slot] = static_cast<float>(fraction);
      } else if (slot == emit_slot && !std::isnan(fraction)) {
        // Round up, with a tolerance for floating-point error.
        constexpr int64_t largest = std::numeric_limits<int64_t>::max() / 2000;
        columns[slot] =
            std::clamp(integer_part, -largest, largest) * 1000 + std::llround(std::ceil(fraction * 1000 - 1e-3));
      } else if (fraction != 0 && slot != ignored_slot && format_.judged[*query]) {
        throw_line_error(std::format("has a non-integer value for {} of {}; check --layout or --columns",
                                     get_column_name(*query, slot), layout_.describe(*query)));
      }
    }
    add(*query, columns, fractions);
    return true;
  }

  [[gnu::always_inline]] void add(Query query, const Columns& columns, std::array<float, 2> fractions) {
    if (!format_.judged[query]) {
      ++batch_.unjudged[query];
      return;
    }
    const int64_t time = columns[time_slot];
    if (time < 0 || time > std::numeric_limits<int32_t>::max()) {
      throw_line_error(
          std::format("has a Time of {} as {}; check --layout or --columns", time, layout_.describe(query)));
    }
    ActualAnswer& answer = batch_.answers.emplace_back();
    for (size_t slot = 0; slot < result_time_slot; ++slot) answer.slots[slot] = columns[slot];
    if (layout_.has_column(query, result_time_slot)) {
      answer.slots[result_time_slot] = std::max(columns[result_time_slot], -(int64_t{1} << 62)) - time;
    }
    answer.fractions = fractions;
    answer.response_ms = compute_response_ms(time, columns[emit_slot]);
    answer.line = line_;
    answer.text = text_;
    answer.query = query;
    if (answer.response_ms < 0) throw_early_emit(query);
  }

  int64_t compute_response_ms(int64_t time, int64_t emit_thousandths) const {
    if (format_.emit == EmitFormat::seconds) return emit_thousandths - time * 1000;
    if (format_.emit == EmitFormat::none) return 0;
    if (format_.emit == EmitFormat::latency_s || emit_thousandths < 0) return emit_thousandths;
    return (emit_thousandths + 999) / 1000 - (format_.emit == EmitFormat::milliseconds ? time * 1000 : 0);
  }

  [[noreturn]] void throw_early_emit(Query query) const {
    const bool latency = format_.emit == EmitFormat::latency_s || format_.emit == EmitFormat::latency_ms;
    throw_line_error(std::format("has {} as {}; {}check --layout or --columns",
                                 latency ? "a negative latency" : "Emit below Time", layout_.describe(query),
                                 latency ? "" : "if Emit is a latency, use --emit latency-ms; else "));
  }

  [[noreturn]] void throw_line_error(const std::string& cause) const {
    const std::string shown(text_.substr(0, 200));
    throw Error("{}:{}: \"{}\" {}", batch_.file, line_, absl::CHexEscape(absl::StripAsciiWhitespace(shown)), cause);
  }

  const AnswerFormat& format_;
  const Layout& layout_;
  AnswerBatch& batch_;
  const bool has_ignored_column_ =
      std::ranges::any_of(all_queries, [this](Query query) { return layout_.has_column(query, ignored_slot); });
  uint64_t line_ = 0;
  std::string_view text_;
};

}  // namespace

void parse_answers(std::string_view text, uint64_t first_line, const AnswerFormat& format, AnswerBatch& batch) {
  batch.answers.clear();
  batch.unjudged = {};
  batch.other_lines = 0;
  Parser(format, batch).parse(text, first_line);
}

}  // namespace braid::lr::validator
