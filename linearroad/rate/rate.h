#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "linearroad/drive/drive.h"
#include "linearroad/generator/scenario.h"

namespace braid::lr {

// A standard rating paces at least the last eleven minutes, which are the busiest.
constexpr int standard_paced_minutes = 11;

struct RateOptions {
  static constexpr uint32_t unbounded = 2 * 65536;

  // The workload.
  std::set<int> queries{0, 1, 2, 3, 4};
  Extent history = Extent::full;
  Scenario scenario;  // `roads` is the maximum with distinct traffic; further roads are copies
  double pace = 1;
  std::optional<int32_t> configured_pace_from;
  double deadline_seconds = 5;  // of tolls, alerts and balances

  // The engine is Braid unless `engine.command` is set.
  EngineOptions engine;
  std::string topology;  // by default the bundled linear-road.yaml
  std::vector<std::string> assignments;

  // The search bounds, in roads. The search is skipped if they are equal.
  uint32_t min_roads = 1;
  uint32_t max_roads = unbounded;
  int attempts = 3;
  double probe_seconds = 4;
  double prepare_minutes = 45;
  uint64_t max_memory_bytes = UINT64_MAX;
  uint64_t max_disk_bytes = UINT64_MAX;

  std::optional<Store> store;  // by default the paced answers, if the disk has space
  bool keep_answers = false;
  std::filesystem::path out;
  std::vector<std::string> command;

  Scenario make_single_xway_scenario() const { return {.minutes = scenario.minutes, .seed = scenario.seed}; }
  bool is_braid() const { return engine.command.empty(); }
  int32_t get_pace_from() const {
    return configured_pace_from.value_or(std::max(scenario.minutes - standard_paced_minutes, 0));
  }
  bool is_standard() const {
    return scenario.minutes == benchmark_minutes && pace == 1 &&
           get_pace_from() <= benchmark_minutes - standard_paced_minutes;
  }
  // The extent of the history that requests of type `query` need.
  Extent get_history_extent(int query) const { return queries.contains(query) ? history : Extent::none; }
};

// `braid lr rate`. Prints the rating, and returns whether there is one.
bool rate(RateOptions options);

}  // namespace braid::lr
