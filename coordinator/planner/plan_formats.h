#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "proto/plan/plan.h"

namespace braid {

struct PlanOptions {
  std::string topology;
  std::vector<std::string> assignments;
  std::string format = "text";  // or json, or dot
};

// `braid plan`.
void print_plan(const PlanOptions& options);

// Serializes `plan`, and adds each node's `verb` and `cpus`.
nlohmann::json plan_to_json(const Plan& plan);

}  // namespace braid
