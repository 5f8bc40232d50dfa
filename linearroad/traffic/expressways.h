#pragma once

#include <array>
#include <memory>
#include <vector>

#include "linearroad/traffic/accounts.h"
#include "linearroad/traffic/road.h"
#include "proto/functions.h"

namespace braid::lr {

// The state of any number of expressways, and the accounts of their tolls. Answers position reports, gives partial
// answers to balance requests, and forwards the requests that need a history.
class Expressways : public Mapper {
 public:
  static MapFunction make_function();

  explicit Expressways(Counters& counters);

  void rows(const Multiarray& input, std::span<Multiarray> outputs) override;
  void advance(int64_t time, std::span<Multiarray> outputs) override;

  // A state partition is a road or an account shard. The shards come after the roads that charge them.
  size_t pieces() const override { return roads_.size() + Accounts::shard_count; }
  void save_piece(size_t piece, StateWriter& state) override;
  void restore_piece(size_t piece, StateReader& state) override;
  void save(StateWriter& /*state*/) override {}

 private:
  // Rows are processed in blocks, by short loops that each do one step for the entire block.
  static constexpr size_t block_rows = Road::max_block_reports;

  // The location of a position report's vehicle in its road's table.
  struct VehicleLocation {
    Road* road;
    Road::Home home;
    Vehicle* vehicle;
  };
  struct Notification {
    uint32_t row;
    SegmentStatus status;
  };
  // A charge or, if `toll` is 0, a balance request. They share a list because their order matters.
  struct Entry {
    uint32_t row;
    int64_t toll;
  };

  Road& get_road(uint32_t road_index) { return roads_[road_index] ? *roads_[road_index] : open_road(road_index); }
  Road& open_road(uint32_t road_index);
  void find_vehicles(const Multiarray& input, size_t first, size_t end);
  void apply_rules(const Multiarray& input, size_t first, size_t end, std::span<Multiarray> outputs);
  static void emit_notifications(const Multiarray& input, std::span<const Notification> notifications,
                                 std::span<Multiarray> outputs);
  void apply_account_entries(const Multiarray& input, std::span<const Entry> entries, Multiarray& balances);

  std::vector<std::unique_ptr<Road>> roads_;  // indexed by 2 * XWay + Dir
  std::vector<uint32_t> open_roads_;
  int64_t next_eviction_time_ = 0;
  Accounts accounts_;
  uint64_t& irregular_reports_;
  std::array<VehicleLocation, block_rows> locations_{};
};

}  // namespace braid::lr
