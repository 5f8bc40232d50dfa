#pragma once

#include <span>

#include "proto/batch/batch.h"
#include "proto/functions.h"

namespace braid {

// zipstreams: combines `parts`, which are all of one batch and ordered by link, with `function`. Throws unless
// `function` folds, or each of the `producer_count` producers sent the same number of rows.
Batch zip_batches(const CombineFunction& function, std::span<const Batch> parts, size_t producer_count);

}  // namespace braid
