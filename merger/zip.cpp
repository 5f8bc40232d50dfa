#include "merger/zip.h"

#include <algorithm>

#include <ranges>
#include "proto/batch/sequence_key.h"

namespace braid {

Batch zip_batches(const CombineFunction& function, std::span<const Batch> parts, size_t producer_count) {
  if (function.fold) return {parts.front().metadata, function.fold(concatenate_batches(parts).rows)};

  const auto has_same_origin = [](const Batch& a, const Batch& b) { return a.origin == b.origin; };
  std::vector<Batch> operands;  // one for each producer
  for (const auto& producer_parts : parts | std::views::chunk_by(has_same_origin))
    operands.push_back(concatenate_batches(producer_parts));

  Batch result{operands.front().metadata, operands.front().rows.clone()};
  const auto has_same_size = [&](const Batch& operand) { return operand.rows.size() == result.rows.size(); };
  if (operands.size() != producer_count || !std::ranges::all_of(operands, has_same_size)) {
    throw Error(
        "the producers of a zip sent different numbers of rows in batch {}; each must output one row per broadcast row",
        result.metadata.sequence);
  }
  for (const Batch& operand : std::span(operands).subspan(1)) function.combine(result.rows, operand.rows);
  return result;
}

}  // namespace braid
