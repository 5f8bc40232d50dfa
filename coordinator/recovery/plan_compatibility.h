#pragma once

#include <nlohmann/json_fwd.hpp>

namespace braid {

// Compares two plans. Throws a UsageError that names the first difference which could change the output rows, their
// batches or the layout of the state.
void require_same_stages(const nlohmann::json& previous, const nlohmann::json& current);

}  // namespace braid
