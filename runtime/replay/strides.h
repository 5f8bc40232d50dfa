#pragma once

#include <optional>
#include <set>
#include <string>
#include <utility>

#include "proto/multiplication.h"
#include "proto/plan/plan.h"

namespace braid {

// The paths whose rows are multiplied together.
using Sources = std::set<std::pair<std::string, const Schema*>>;

// Parses text such as `VID:150000,XWay=1`. Returns nullopt unless each field occurs once, with a positive number.
std::optional<Strides> parse_strides(const std::string& text);

// A stride of 1 for each multiplied field.
Strides get_unit_strides(const Sources& sources);

// Scans `sources` for the strides that `multiplication` lacks. Throws if a source cannot be read twice, or a copy would
// overflow. The inputs of `reader` are read with its options.
Multiplication fill_missing_strides(Multiplication multiplication, const Sources& sources,
                                    const ReaderPlan* reader = nullptr);

}  // namespace braid
