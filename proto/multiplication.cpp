#include "proto/multiplication.h"

#include <algorithm>

#include "proto/error.h"

namespace braid {
namespace {

// Calls `visitor(field, rows of the field's form)` for every multiplied field.
template <class Visitor>
void for_each_multiplied_field(const Multiarray& rows, Visitor visitor) {
  const Schema& schema = rows.schema();
  std::vector<uint32_t> selection(rows.size());
  for (const Form& form : schema.forms) {
    const bool has_one_form = schema.forms.size() == 1;
    const int64_t tag = form.front().range.min;
    size_t count = 0;
    rows.visit(form.front().column, [&](auto tags) {
      for (uint32_t row = 0; row < tags.size(); ++row) {
        selection[count] = row;
        count += has_one_form || tags[row] == tag;
      }
    });
    for (const Field& field : form) {
      if (field.multiplied) visitor(field, std::span<const uint32_t>(selection).first(count));
    }
  }
}

// Multiplied fields are identifiers, and so never negative. -1 if there are no rows.
int64_t find_max_value(const Multiarray& rows, const Field& field, std::span<const uint32_t> selection) {
  return rows.visit(field.column, [&]<class T>(std::span<const T> values) {
    int64_t max_value = -1;
    for (const uint32_t row : selection) max_value = std::max<int64_t>(max_value, std::make_unsigned_t<T>(values[row]));
    return max_value;
  });
}

}  // namespace

void widen_strides(const Multiarray& rows, Strides& strides) {
  for_each_multiplied_field(rows, [&](const Field& field, std::span<const uint32_t> selection) {
    int64_t& stride = strides[field.name];
    stride = std::max(stride, find_max_value(rows, field, selection) + 1);
  });
}

void verify_multiplication(const Schema& schema, const Multiplication& multiplication) {
  if (multiplication.copies == 1) return;
  for (const Form& form : schema.forms) {
    for (const Field& field : form) {
      if (!field.multiplied) continue;
      const auto found = multiplication.strides.find(field.name);
      if (found == multiplication.strides.end()) throw UsageError("multiplying needs a stride for {}", field.name);
      const int64_t stride = std::max<int64_t>(found->second, 1);
      const int64_t max_copies = (field.range.max - (stride - 1)) / stride + 1;
      if (multiplication.copies > max_copies) {
        throw UsageError("multiply={} would take {} past {}: with a stride of {}, the maximum is {}",
                         multiplication.copies, field.name, field.range.max, stride, max_copies);
      }
    }
  }
}

Multiplier::Multiplier(Multiarray rows, const Multiplication& multiplication)
    : rows_(std::move(rows)), steps_(rows_.schema()) {
  if (multiplication.copies == 1) return;
  steps_.resize(rows_.size());
  for_each_multiplied_field(rows_, [&](const Field& field, std::span<const uint32_t> selection) {
    const int64_t stride = multiplication.strides.at(field.name);
    if (const int64_t max_value = find_max_value(rows_, field, selection); max_value >= stride) {
      throw Error("{} is {}; to be multiplied it must be below its stride, {}", field.name, max_value, stride);
    }
    steps_.visit(field.column, [&]<class T>(std::span<T> steps) {
      if (std::ranges::count(stepped_columns_, field.column) == 0) {
        stepped_columns_.push_back(field.column);
        std::ranges::fill(steps, 0);
      }
      for (const uint32_t row : selection) steps[row] = static_cast<T>(stride);
    });
  });
}

void Multiplier::append_copy(uint32_t copy, size_t first, size_t count, Multiarray& to) const {
  to.append(rows_, first, count);
  if (copy == 0) return;
  for (const size_t column : stepped_columns_) {
    to.visit(column, [&]<class T>(std::span<T> column_values) {
      using Bits = std::make_unsigned_t<T>;
      const T* steps = steps_[Column<T>{column}].data() + first;
      T* values = column_values.last(count).data();
      const size_t row_count = count;
      const uint32_t copy_index = copy;
      for (size_t i = 0; i < row_count; ++i) values[i] = static_cast<T>(Bits(values[i]) + copy_index * Bits(steps[i]));
    });
  }
}

}  // namespace braid
