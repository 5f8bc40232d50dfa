#pragma once

#include <string>
#include <vector>

namespace braid::lr {

struct Axis {
  std::string name;
  std::vector<std::string> values;
};

// One value of each axis.
struct Point {
  const std::string& get_topology() const { return arguments.front(); }

  std::vector<std::string> values;
  std::string label;                   // for display
  std::vector<std::string> arguments;  // for braid run
};

// Every combination of some parameters' values, with the last axis changing fastest.
struct Grid {
  // `arguments` are topologies and NAME=VALUE, and each of `varied` is NAME=A,B... The topologies are the first axis,
  // unless there is only one and something else varies. Throws UsageError.
  Grid(const std::vector<std::string>& arguments, const std::vector<std::string>& varied);

  std::vector<Axis> axes;
  std::vector<Point> points;
};

}  // namespace braid::lr
