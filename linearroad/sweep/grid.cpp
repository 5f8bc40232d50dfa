#include "linearroad/sweep/grid.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "proto/error.h"

namespace braid::lr {
namespace {

constexpr size_t max_points = 10'000;

std::vector<std::string> split_at_commas(std::string_view list) {
  std::vector<std::string> values(1);
  for (const char character : list) {
    std::string& value = values.back();
    if (character != ',') {
      value += character;
    } else if (value.ends_with('\\')) {
      value.back() = ',';
    } else {
      values.emplace_back();
    }
  }
  for (std::string& value : values) absl::StripAsciiWhitespace(&value);
  return values;
}

Axis parse_axis(const std::string& text) {
  const size_t equals = text.find('=');
  if (equals == 0 || equals == std::string::npos) {
    throw UsageError("--vary {}: write a parameter and its values, such as --vary workers=1,2,4", text);
  }
  return {text.substr(0, equals), split_at_commas(text.substr(equals + 1))};
}

void reject_duplicates(const std::vector<Axis>& axes, const std::vector<std::string>& shared) {
  std::set<std::string> names;
  for (const std::string& assignment : shared) names.insert(assignment.substr(0, assignment.find('=')));
  for (const Axis& axis : axes) {
    if (!names.insert(axis.name).second) {
      throw UsageError("{0} is set twice; list all its values in one --vary {0}=A,B", axis.name);
    }
    if (std::set(axis.values.begin(), axis.values.end()).size() < axis.values.size()) {
      throw UsageError("{} has the same value twice; use --repeat to run a point again", axis.name);
    }
  }
}

void reject_pipes(const Point& point) {
  for (const std::string& argument : point.arguments) {
    const std::string value = argument.substr(argument.find('=') + 1);
    std::error_code not_a_file;
    if (value == "-" || std::filesystem::is_fifo(value, not_a_file)) {
      throw UsageError("{}: every run of a sweep reads this again, so it cannot be a pipe; save it to a file",
                       argument);
    }
  }
}

// Returns the cross product of `points` and `axis`. A run's argument is `prefix` followed by the value.
std::vector<Point> cross_product(const std::vector<Point>& points, const Axis& axis, const std::string& prefix) {
  if (points.size() * axis.values.size() > max_points)
    throw UsageError("{} takes the grid over {} points", axis.name, max_points);
  std::vector<Point> crossed;
  for (const Point& point : points) {
    for (const std::string& value : axis.values) {
      Point& next = crossed.emplace_back(point);
      next.values.push_back(value);
      next.arguments.push_back(prefix + value);
      next.label += (next.label.empty() ? "" : " ") + next.arguments.back();
    }
  }
  return crossed;
}

}  // namespace

Grid::Grid(const std::vector<std::string>& arguments, const std::vector<std::string>& varied) {
  Axis topologies{"topology"};
  std::vector<std::string> shared;
  for (const std::string& argument : arguments) {
    (argument.find('=') == std::string::npos ? topologies.values : shared).push_back(argument);
  }
  if (topologies.values.empty()) throw UsageError("name a topology to sweep, such as linear-road");

  if (topologies.values.size() > 1 || varied.empty()) {
    axes = {topologies};
    points = cross_product({Point{}}, topologies, "");
  } else {
    points = {Point{.arguments = topologies.values}};
  }
  for (const std::string& text : varied) {
    const Axis& axis = axes.emplace_back(parse_axis(text));
    points = cross_product(points, axis, axis.name + "=");
  }
  reject_duplicates(axes, shared);
  for (Point& point : points) {
    point.arguments.insert(point.arguments.end(), shared.begin(), shared.end());
    reject_pipes(point);
  }
}

}  // namespace braid::lr
