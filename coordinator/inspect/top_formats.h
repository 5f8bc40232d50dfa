#pragma once

#include <string>
#include <vector>

#include "coordinator/inspect/activity.h"

namespace braid {

struct TopText {
  std::vector<std::string> heading;  // its last line names the columns
  std::vector<std::string> nodes;
};

// Omits the least important columns until the table fits in `width`.
TopText format_top_text(const Plan& plan, const Activity& activity, size_t width);
std::string format_top_json(const Plan& plan, const Activity& activity);

}  // namespace braid
