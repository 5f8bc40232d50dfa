#pragma once

#include <absl/time/time.h>

#include <optional>

#include "coordinator/config/config_node.h"

namespace braid {

constexpr absl::Duration max_duration = absl::Hours(24 * 3660);

// Reads `0`, or a sum of numbers with units, such as `250ms`, `1.5 s`, `5mins` or `1h30m`.
absl::Duration parse_duration(const ConfigNode& setting);

// Returns the number of months if `setting` is a whole number of months or years, such as `3mo` or `1y`.
std::optional<int64_t> parse_month_count(const ConfigNode& setting);

// Whether `setting` is a number of weeks, such as `2w`.
bool is_in_weeks(const ConfigNode& setting);

}  // namespace braid
