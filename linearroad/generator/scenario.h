#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "linearroad/generator/random.h"

namespace braid::lr {

// Increment whenever an unchanged scenario generates different rows.
constexpr int generator_version = 1;

constexpr int benchmark_minutes = 180;
constexpr int toll_history_days = 69;
constexpr int segment_history_days = 70;

// Which rows of a history are generated.
enum class Extent : uint8_t { full, asked, none };

std::string_view get_name(Extent extent);

// Everything that generated traffic and its histories depend on.
struct Scenario {
  // The parts of a scenario that draw random numbers, each from its own sequence.
  enum class Part : uint8_t { arrivals, driving, tolls, segments };

  uint32_t roads = 2;  // two per expressway; an unpaired road runs east
  int32_t minutes = benchmark_minutes;
  uint64_t seed = 1;

  uint32_t get_xway_count() const { return (roads + 1) / 2; }
  uint32_t get_road_count(uint32_t xway) const { return 2 * xway + 1 < roads ? 2 : 1; }
  int32_t get_duration_seconds() const { return minutes * 60; }
  Random make_random(Part part) const { return Random(seed).derive_sequence(static_cast<uint64_t>(part)); }

  // The number of vehicles that begin their first trip on `xway` in second `time`.
  uint32_t count_arrivals(uint32_t xway, int32_t time) const;
  // Vehicle ids count from 0, so this suffices to generate a history without the traffic.
  uint64_t count_vehicles() const;
  // The expressway that vehicle `vid` used on `day` of the toll history.
  uint16_t get_history_xway(uint32_t vid, uint8_t day) const;

  // Throws unless every id will be in its range.
  void verify() const;
};

// Returns the number of roads. Throws unless `xways` is a positive multiple of 0.5.
uint32_t xways_to_roads(double xways);

// The text after `generate:` in a path, such as `xways=4,minutes=30,seed=7,rows=asked`. Every setting is optional.
struct GeneratorArguments {
  Scenario scenario;
  Extent rows = Extent::full;

  static GeneratorArguments parse(std::string_view text);
  std::string to_path() const;
};

}  // namespace braid::lr
