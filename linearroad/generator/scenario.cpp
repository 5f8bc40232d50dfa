#include "linearroad/generator/scenario.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>

#include <cmath>
#include <format>

#include "proto/error.h"

namespace braid::lr {
namespace {

constexpr uint32_t max_xways = 65536;
constexpr int32_t max_minutes = 1440;
constexpr uint64_t max_ids_per_road_second = 16;  // of vehicles, and of requests
// Vehicles arrive at 6.26 a second on each road.
constexpr uint32_t min_arrivals = 5;
constexpr uint32_t arrival_chances = 3;
constexpr uint32_t arrival_percent = 42;

}  // namespace

std::string_view get_name(Extent extent) {
  return extent == Extent::full ? "full" : extent == Extent::asked ? "asked" : "none";
}

uint32_t Scenario::count_arrivals(uint32_t xway, int32_t time) const {
  Random draws = make_random(Part::arrivals).derive_sequence(xway).derive_sequence(time);
  uint32_t count = min_arrivals * get_road_count(xway);
  for (uint32_t chance = 0; chance < arrival_chances * get_road_count(xway); ++chance)
    count += draws.draw_chance(arrival_percent);
  return count;
}

uint64_t Scenario::count_vehicles() const {
  uint64_t count = 0;
  for (uint32_t xway = 0; xway < get_xway_count(); ++xway) {
    for (int32_t time = 0; time < get_duration_seconds(); ++time) count += count_arrivals(xway, time);
  }
  return count;
}

uint16_t Scenario::get_history_xway(uint32_t vid, uint8_t day) const {
  return Random(seed ^ scramble(uint64_t{vid} << 8 | day)).draw_below(roads) / 2;
}

void Scenario::verify() const {
  if (minutes < 1 || minutes > max_minutes) {
    throw UsageError("minutes is {}; it must be 1 to {}", minutes, max_minutes);
  }
  if (max_ids_per_road_second * roads * get_duration_seconds() > UINT32_MAX) {
    throw UsageError("{} expressways for {} minutes would run out of ids; reduce xways or minutes", roads / 2.0,
                     minutes);
  }
}

uint32_t xways_to_roads(double xways) {
  if (!(xways > 0 && xways <= max_xways) || 2 * xways != std::floor(2 * xways)) {
    throw UsageError("xways is {}; it must be a multiple of 0.5, from 0.5 to {}", xways, max_xways);
  }
  return static_cast<uint32_t>(2 * xways);
}

GeneratorArguments GeneratorArguments::parse(std::string_view text) {
  GeneratorArguments arguments;
  const std::vector<std::string> settings = absl::StrSplit(std::string(text), ',', absl::SkipEmpty());
  for (const std::string& setting : settings) {
    const std::pair<std::string, std::string> parts = absl::StrSplit(setting, absl::MaxSplits('=', 1));
    const auto& [name, value] = parts;
    if (double xways = 0; name == "xways" && absl::SimpleAtod(value, &xways)) {
      arguments.scenario.roads = xways_to_roads(xways);
    } else if (name == "rows" && (value == get_name(Extent::full) || value == get_name(Extent::asked))) {
      arguments.rows = value == get_name(Extent::full) ? Extent::full : Extent::asked;
    } else if (!(name == "minutes" && absl::SimpleAtoi(value, &arguments.scenario.minutes)) &&
               !(name == "seed" && absl::SimpleAtoi(value, &arguments.scenario.seed))) {
      throw UsageError("generate:{}: \"{}\" is none of xways=L, minutes=M, seed=S, rows=full and rows=asked", text,
                       setting);
    }
  }
  arguments.scenario.verify();
  return arguments;
}

std::string GeneratorArguments::to_path() const {
  return std::format("generate:xways={},minutes={},seed={},rows={}", scenario.roads / 2.0, scenario.minutes,
                     scenario.seed, get_name(rows));
}

}  // namespace braid::lr
