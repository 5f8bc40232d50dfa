#include "runtime/formats/row_checks.h"

#include <algorithm>

#include "proto/detail/find_first_index.h"
#include "proto/event_time.h"
#include "runtime/formats/field_errors.h"
#include "runtime/plugins/plugin_guard.h"

namespace braid {
namespace {

void keep_earliest_bad_row(std::optional<BadRow>& earliest, std::optional<BadRow> other) {
  if (other && (!earliest || other->row < earliest->row)) earliest = std::move(other);
}

// Checks only the rows whose `row_mask` is not zero.
std::optional<BadRow> find_out_of_range(const Multiarray& rows, const Field& field, const uint8_t* row_mask) {
  const size_t row = rows.visit(field.column, [&]<class T>(std::span<const T> values) {
    using Bits = std::make_unsigned_t<T>;
    const auto min_value = static_cast<Bits>(field.range.min);
    const auto span = static_cast<Bits>(static_cast<Bits>(field.range.max) - min_value);
    if (span == std::numeric_limits<Bits>::max()) return values.size();
    return find_first_index(0, values.size(),
                            [=](size_t i) { return row_mask[i] & (Bits(Bits(values[i]) - min_value) > span); });
  });
  if (row == rows.size()) return std::nullopt;
  const int64_t value = field.value_of(rows.at(field.column, row), rows.schema().columns[field.column].type);
  return BadRow{row, describe_out_of_range(field, std::to_string(value))};
}

}  // namespace

std::optional<BadRow> RowChecks::check(const Multiarray& rows) {
  if (rows.empty()) return std::nullopt;
  std::optional<BadRow> bad = find_time_going_back(rows, latest_time_);
  if (rows.schema().check) keep_earliest_bad_row(bad, guarded_check(rows));
  if (!bad) latest_time_ = time_of(rows, rows.size() - 1);
  return bad;
}

std::optional<BadRow> find_out_of_range(const Multiarray& rows) {
  const Schema& schema = rows.schema();
  const size_t tag_column = schema.forms[0][0].column;
  std::optional<BadRow> bad;
  std::vector<uint8_t> form_mask(rows.size(), 1);
  std::vector<uint8_t> has_known_tag(rows.size());
  for (const Form& form : schema.forms) {
    if (schema.forms.size() > 1) {
      rows.visit(tag_column, [&]<class T>(std::span<const T> tags) {
        std::ranges::transform(tags, form_mask.begin(),
                               [tag = static_cast<T>(form[0].range.min)](T t) { return t == tag; });
      });
    }
    std::ranges::transform(has_known_tag, form_mask, has_known_tag.begin(), std::bit_or{});
    for (const Field& field : form) {
      if (field.kind == Field::Kind::stored)
        keep_earliest_bad_row(bad, find_out_of_range(rows, field, form_mask.data()));
    }
  }
  if (const size_t row = find_first_index(0, has_known_tag.size(), [&](size_t i) { return has_known_tag[i] == 0; });
      row < rows.size()) {
    keep_earliest_bad_row(bad, BadRow{row, describe_unknown_tag(schema, std::to_string(rows.at(tag_column, row)))});
  }
  return bad;
}

}  // namespace braid
