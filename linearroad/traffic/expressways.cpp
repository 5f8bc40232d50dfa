#include "linearroad/traffic/expressways.h"

#include <tuple>

#include "linearroad/traffic/requests.h"
#include "proto/event_time.h"

namespace braid::lr {
namespace {

enum Output : size_t { to_tolls, to_accidents, to_balances, to_expenditure_requests, to_travel_requests };

constexpr size_t road_count = 2 << 16;

}  // namespace

MapFunction Expressways::make_function() {
  return {.name = "lr.expressways",
          .input = &events::schema(),
          .outputs = {{"tolls", &tolls::schema()},
                      {"accidents", &accidents::schema()},
                      {"balances", &balances::schema()},
                      {"expenditure_requests", &expenditure_requests::schema()},
                      {"travel_requests", &travel_requests::schema()}},
          .make = [](Counters& counters) { return std::make_unique<Expressways>(counters); }};
}

Expressways::Expressways(Counters& counters) : roads_(road_count), irregular_reports_(counters["irregular_reports"]) {}

Road& Expressways::open_road(uint32_t road_index) {
  open_roads_.push_back(road_index);
  roads_[road_index] = std::make_unique<Road>(road_index, road_index % 2 == 1);
  return *roads_[road_index];
}

void Expressways::rows(const Multiarray& input, std::span<Multiarray> outputs) {
  for_each_minute(input, [&](int64_t /*minute*/, size_t first, size_t count) {
    for (const size_t end = first + count; first < end; first += block_rows) {
      find_vehicles(input, first, std::min(first + block_rows, end));
      apply_rules(input, first, std::min(first + block_rows, end), outputs);
    }
  });
}

void Expressways::find_vehicles(const Multiarray& input, size_t first, size_t end) {
  const size_t count = end - first;
  const auto column = [&](auto descriptor) { return input[descriptor].subspan(first); };
  const auto [type, time, vid, xway, dir, seg] =
      std::tuple(column(events::type), column(events::time), column(events::vid), column(events::xway),
                 column(events::dir), column(events::seg));
  for (size_t i = 0; i < count; ++i) {
    if (type[i] != events::position_report) [[unlikely]]
      continue;
    locations_[i].road = &get_road(2 * xway[i] + dir[i]);
    locations_[i].home = locations_[i].road->prefetch_vehicle(vid[i], time[i], seg[i]);
  }

  // 90% of vehicles are in their home bucket. Misses are unpredictable, so they are listed without a branch.
  std::array<uint32_t, block_rows> miss_indexes;
  size_t miss_count = 0;
  for (size_t i = 0; i < count; ++i) {
    if (type[i] != events::position_report) [[unlikely]]
      continue;
    // Prefetch again: some processors drop prefetches when too many are outstanding.
    Road::Vehicles::prefetch(locations_[std::min(i + 24, count - 1)].home);
    const size_t slot = Road::Vehicles::find_home_slot(*locations_[i].home, vid[i]);
    locations_[i].vehicle = locations_[i].home->values.data() + slot;
    miss_indexes[miss_count] = i;
    miss_count += slot == Road::Vehicles::slots;
  }
  const std::span misses(miss_indexes.data(), miss_count);
  for (const uint32_t i : misses) Road::Vehicles::prefetch(locations_[i].home + 1);
  for (const uint32_t i : misses)
    locations_[i].vehicle = &locations_[i].road->find_vehicle(vid[i], time[i], locations_[i].home);
}

void Expressways::apply_rules(const Multiarray& input, size_t first, size_t end, std::span<Multiarray> outputs) {
  std::array<Notification, block_rows> notifications;
  std::array<Entry, block_rows> entries;
  struct {
    // A branch on `toll` would be unpredictable, so the entry is always written, and kept only if `toll` is not 0.
    void charge(int64_t toll) {
      *next_entry = {row, toll};
      next_entry += toll != 0;
    }
    void notify(SegmentStatus status) { *next_notification++ = {row, status}; }

    uint32_t row;
    Notification* next_notification;
    Entry* next_entry;
  } outcomes{0, notifications.data(), entries.data()};

  const auto [type, time, vid, pos, speed, lane, seg] =
      std::tuple(input[events::type], input[events::time], input[events::vid], input[events::pos], input[events::speed],
                 input[events::lane], input[events::seg]);
  for (uint32_t row = first; row < end; ++row) {
    outcomes.row = row;
    if (type[row] == events::position_report) [[likely]] {
      Report report{time[row], vid[row], pos[row], speed[row], lane[row], static_cast<uint8_t>(seg[row])};
      const bool on_road = report.seg < segments;
      if (!on_road) [[unlikely]]
        report.seg = seg[row] < 0 ? 0 : segments - 1;
      const VehicleLocation& location = locations_[row - first];
      const bool is_on_schedule = location.road->apply_report(report, *location.vehicle, outcomes);
      if (!on_road || !is_on_schedule) [[unlikely]]
        ++irregular_reports_;
    } else if (type[row] == events::balance_request) {
      *outcomes.next_entry++ = {row, 0};
    } else if (type[row] == events::expenditure_request) {
      append_expenditure_request(input, row, outputs[to_expenditure_requests]);
    } else {
      append_travel_request(input, row, outputs[to_travel_requests]);
    }
  }

  for (const Entry& entry : std::span(entries.data(), outcomes.next_entry)) accounts_.prefetch(vid[entry.row]);
  emit_notifications(input, {notifications.data(), outcomes.next_notification}, outputs);
  apply_account_entries(input, {entries.data(), outcomes.next_entry}, outputs[to_balances]);
}

void Expressways::emit_notifications(const Multiarray& input, std::span<const Notification> notifications,
                                     std::span<Multiarray> outputs) {
  Multiarray& answers = outputs[to_tolls];
  size_t next = answers.size();
  answers.resize(next + notifications.size());
  const auto [time, vid] = std::tuple(input[events::time], input[events::vid]);
  const auto [toll_vid, toll_time, lav, toll] =
      std::tuple(answers[tolls::vid], answers[tolls::time], answers[tolls::lav], answers[tolls::toll]);
  for (const auto [row, status] : notifications) {
    toll_vid[next] = vid[row];
    toll_time[next] = time[row];
    lav[next] = status.lav;
    toll[next++] = congestion_to_toll(status.congestion);
    if (status.accident_seg != SegmentStatus::no_accident)
      outputs[to_accidents].push_back(time[row], vid[row], static_cast<uint8_t>(status.accident_seg));
  }
}

void Expressways::apply_account_entries(const Multiarray& input, std::span<const Entry> entries, Multiarray& balances) {
  const std::span vid = input[events::vid];
  for (const auto [row, toll] : entries) {
    if (toll != 0) {
      accounts_.charge(vid[row], toll);
    } else {
      balances.push_back(input[events::time][row], static_cast<uint32_t>(input[events::qid][row]),
                         accounts_.get_balance(vid[row]));
    }
  }
}

void Expressways::advance(int64_t time, std::span<Multiarray> /*outputs*/) {
  if (time < next_eviction_time_) return;
  next_eviction_time_ = time + seconds_per_minute;
  std::erase_if(open_roads_, [&](uint32_t road_index) {
    if (roads_[road_index]->is_expired(time)) roads_[road_index].reset();
    return roads_[road_index] == nullptr;
  });
}

void Expressways::save_piece(size_t piece, StateWriter& state) {
  if (piece >= road_count) return accounts_.persist_shard(piece - road_count, state);
  state(roads_[piece] != nullptr);
  if (roads_[piece]) state(*roads_[piece]);
}

void Expressways::restore_piece(size_t piece, StateReader& state) {
  if (piece >= road_count) return accounts_.persist_shard(piece - road_count, state);
  if (state.read<bool>()) {
    state(get_road(piece));
  } else if (std::exchange(roads_[piece], nullptr)) {
    std::erase(open_roads_, piece);
  }
}

}  // namespace braid::lr
