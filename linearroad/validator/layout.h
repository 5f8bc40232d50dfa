#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "linearroad/validator/answer.h"
#include "proto/digest.h"

namespace braid::lr::validator {

// The layout-independent indexes that columns are parsed into. `get_column_name` names each for an answer type.
enum Slot : uint8_t {
  time_slot,
  id_slot,
  first_value_slot,
  second_value_slot,
  xway_slot,
  dir_slot,
  result_time_slot,  // holds ResultTime - Time
  emit_slot,
  ignored_slot,
};
// The slots that are validated. A slot that the layout lacks holds 0.
using Slots = std::array<int64_t, emit_slot>;

// Empty if the type has no such column.
std::string_view get_column_name(Query query, Slot slot);

// A row's contribution to a digest. In the original layout, this equals the fingerprint that Braid's writers compute.
constexpr uint64_t compute_fingerprint(Query query, Slots slots) {
  if (query == toll_query) std::swap(slots[time_slot], slots[id_slot]);  // the column order of lr.tolls
  uint64_t sum = 0;
  for (size_t column = 0; column < slots.size(); ++column) sum += column_weight(column) * slots[column];
  return sum;
}

// What the Emit column holds.
enum class EmitFormat : uint8_t {
  seconds,       // Time plus the response time
  milliseconds,  // the same, times 1,000
  latency_s,
  latency_ms,
  none,  // ignored: timeliness is not judged
};

constexpr std::array<std::string_view, 3> layout_names{"original", "walmart", "paper"};

// The columns of each type of answer.
class Layout {
 public:
  // `name` is one of `layout_names`.
  explicit Layout(std::string_view name = layout_names.front());

  // Parses a `list` such as "1,Time,Emit,_,Seg,VID", where `_` is a column to ignore. Throws if the list is invalid.
  void set_columns(std::string_view list);
  // The same for lines without a type column, which are all of type `query`.
  void set_untyped_columns(Query query, std::string_view list);

  std::optional<Query> get_untyped_query() const { return untyped_; }
  // Excludes the type column.
  const std::vector<Slot>& get_columns(Query query) const { return columns_[query]; }
  bool has_column(Query query, Slot slot) const { return (present_[query] >> slot & 1) != 0; }
  std::string describe(Query query) const;

  // Returns the slots that a correct line for `answer` parses to in this layout.
  Slots get_slots(const Answer& answer) const;

 private:
  void assign(Query query, std::string_view list);

  ByQuery<std::vector<Slot>> columns_;
  ByQuery<unsigned> present_{};
  std::optional<Query> untyped_;
};

}  // namespace braid::lr::validator
