#include <bitset>

#include "linearroad/generator/congestion.h"
#include "linearroad/generator/rows_of_type.h"
#include "linearroad/schemas/toll.h"

namespace braid::lr {
namespace {

constexpr int day_minutes = 1440;
constexpr int week_minutes = 7 * day_minutes;

struct SegmentStatistics {
  int lav;
  int cars;
};

// The traffic of past days, whose rush hours are shaped like the generated traffic.
class HistoricalTraffic {
 public:
  explicit HistoricalTraffic(const Scenario& scenario) : random_(scenario.make_random(Scenario::Part::segments)) {}

  // `road` is 2 * XWay + Dir. `day` and `minute` count from 0.
  SegmentStatistics get_statistics(uint32_t road, int day, int minute, int seg) const {
    constexpr std::array rush_hour_vehicles{20, 250, 420, 460, 400, 260, 160, 90, 40, 15, 2};  // every ten segments
    constexpr std::array percent_by_hour{6,  4,  3,  3,  8,   25, 60, 100, 100, 70, 50, 50, 55,
                                         50, 55, 70, 90, 100, 85, 55, 35,  25,  16, 10, 6};
    const bool weekend = day % 7 >= 5;
    const int mean_vehicles = interpolate(rush_hour_vehicles, 10, road % 2 == 0 ? seg : segments - 1 - seg) *
                              interpolate(percent_by_hour, 60, minute) / (weekend ? 160 : 100);
    Random draws = random_.derive_sequence(
        ((uint64_t{road} * segment_history_days + day) * day_minutes + minute) * segments + seg);
    const int vehicles = mean_vehicles * draws.draw_between(70, 130) / 100;
    if (vehicles == 0) return {.lav = -1, .cars = 0};
    const int lav = get_speed_at_density(vehicles) + draws.draw_between(-2, 2);
    // The count includes vehicles that pass through during the minute.
    return {.lav = lav, .cars = vehicles + vehicles * lav / 60};
  }

  // The time to cross `seg` at its mean speed in `minute_of_week`.
  int get_crossing_seconds(uint32_t road, int minute_of_week, int seg) const {
    int sum = 0;
    int count = 0;
    for (int day = minute_of_week / day_minutes; day < segment_history_days; day += 7) {
      if (const int lav = get_statistics(road, day, minute_of_week % day_minutes, seg).lav; lav >= 0) {
        sum += lav;
        ++count;
      }
    }
    const int speed = count == 0 ? 60 : std::max(sum / count, 1);
    return (3600 + speed - 1) / speed;
  }

 private:
  Random random_;
};

// By road and then by minute of the week: the segments that some travel-time request looks up.
using RequestedCells = std::vector<std::bitset<segments>>;

RequestedCells find_requested_cells(const Scenario& scenario) {
  using namespace events;
  const HistoricalTraffic history(scenario);
  RequestedCells cells(size_t{scenario.roads} * week_minutes);
  for_each_of_type(scenario, travel_request, [&](const Multiarray& rows, size_t row) {
    const int end = rows[end_seg][row];
    const bool west = end < rows[first_seg][row];
    const uint32_t road = 2 * rows[xway][row] + west;
    int clock = ((rows[weekday][row] - 1) * day_minutes + static_cast<int>(rows[minute_of_day][row]) - 1) * 60;
    for (int segment = rows[first_seg][row]; segment != end; segment += west ? -1 : 1) {
      const int minute = clock / 60 % week_minutes;
      cells[size_t{road} * week_minutes + minute].set(segment);
      clock += history.get_crossing_seconds(road, minute, segment);
    }
  });
  return cells;
}

// Generates one road at a time, so that a consumer that aggregates by weekday holds only one road's state.
class SegmentHistory : public RowSource {
 public:
  SegmentHistory(const Scenario& scenario, Extent extent)
      : history_(scenario),
        requested_(extent == Extent::asked ? find_requested_cells(scenario) : RequestedCells()),
        road_minutes_(uint64_t{scenario.roads} * history_minutes) {}

  std::optional<Multiarray> next() override {
    if (next_index_ == road_minutes_) return std::nullopt;
    Multiarray rows(segment_history::schema());
    rows.reserve(generated_batch_rows + segments);
    for (; next_index_ < road_minutes_ && rows.size() < generated_batch_rows; ++next_index_) {
      add_minute(next_index_ / history_minutes, static_cast<int>(next_index_ % history_minutes), rows);
    }
    return rows;
  }

 private:
  static constexpr int history_minutes = segment_history_days * day_minutes;

  void add_minute(uint32_t road, int minute_of_history, Multiarray& rows) const {
    using namespace segment_history;
    const int row_day = minute_of_history / day_minutes;
    const int row_minute = minute_of_history % day_minutes;
    const auto selected_segments = requested_.empty()
                                       ? ~std::bitset<segments>()
                                       : requested_[size_t{road} * week_minutes + minute_of_history % week_minutes];
    const size_t first = rows.size();
    rows.resize(first + selected_segments.count());
    std::ranges::fill(rows[day].subspan(first), row_day + 1);
    std::ranges::fill(rows[minute].subspan(first), row_minute + 1);
    std::ranges::fill(rows[xway].subspan(first), road / 2);
    std::ranges::fill(rows[dir].subspan(first), road % 2);
    size_t row = first;
    for (int segment = 0; segment < segments; ++segment) {
      if (!selected_segments[segment]) continue;
      const SegmentStatistics statistics = history_.get_statistics(road, row_day, row_minute, segment);
      rows[seg][row] = segment;
      rows[lav][row] = static_cast<int8_t>(statistics.lav);
      rows[cars][row] = statistics.cars;
      rows[toll][row++] = compute_toll(statistics.lav, statistics.cars);
    }
  }

  HistoricalTraffic history_;
  RequestedCells requested_;
  uint64_t road_minutes_;
  uint64_t next_index_ = 0;
};

}  // namespace

std::unique_ptr<RowSource> generate_segment_history(const Scenario& scenario, Extent extent) {
  return std::make_unique<SegmentHistory>(scenario, extent);
}

}  // namespace braid::lr
