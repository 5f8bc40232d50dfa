#pragma once

#include <memory>
#include <vector>

#include "proto/row_source.h"

namespace braid {

// The rows of all `sources` in time order. Within a second, an earlier source's rows come first.
std::unique_ptr<RowSource> merge_by_time(std::vector<std::unique_ptr<RowSource>> sources, const Schema& schema);

}  // namespace braid
