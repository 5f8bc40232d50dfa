#pragma once

#include <span>

#include "proto/batch/batch.h"

namespace braid {

// Merges `parts` of one batch, each of which is in time order. Within a second, an earlier part's rows come first.
Batch merge_parts_by_time(std::span<const Batch> parts);

}  // namespace braid
