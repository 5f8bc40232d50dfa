#pragma once

#include <optional>
#include <string>
#include <vector>

#include "proto/wire/control.h"

namespace braid {

// What a node did between two overviews.
struct NodeActivity {
  double rows_in_per_second = 0;
  double rows_out_per_second = 0;
  // Fractions of the time, from 0 to 1.
  double working = 0;
  double awaiting_input = 0;
  double awaiting_credit = 0;
};

struct Bottleneck {
  NodeId node;
  std::string reason;
};

struct Activity {
  Activity(const Plan& plan, const control::Overview& before, control::Overview after);

  control::Overview overview;  // the later one
  std::vector<NodeActivity> nodes;
  std::optional<Bottleneck> bottleneck;  // none if every node keeps up with the input
};

}  // namespace braid
