#include <algorithm>
#include <array>
#include <format>

#include "linearroad/history/blob_table.h"
#include "linearroad/history/distinct_entries.h"
#include "linearroad/history/queries.h"
#include "linearroad/schemas/schemas.h"
#include "linearroad/schemas/toll.h"
#include "proto/digest.h"

namespace braid::lr {
namespace {

constexpr uint32_t minutes_per_day = 24 * 60;
constexpr uint32_t minutes_per_week = 7 * minutes_per_day;
constexpr int64_t free_speed = 60;

// A road's week is a grid of segments by minutes, which a trip crosses diagonally. The grid is stored in tiles; a
// typical trip needs four or five. A tile's blob is a series of its cells' speeds and a series of their car counts.
constexpr uint32_t tile_segments = 20;
constexpr uint32_t tile_minutes = 30;
constexpr uint32_t tile_cells = tile_segments * tile_minutes;
constexpr uint32_t tiles_per_week = minutes_per_week / tile_minutes;
constexpr uint32_t tiles_per_road = segments / tile_segments * tiles_per_week;
constexpr uint32_t tiles_per_xway = 2 * tiles_per_road;

struct TileCell {
  // Minutes count from 0 at the start of weekday 1.
  TileCell(uint32_t xway, uint32_t dir, uint32_t seg, uint32_t minute)
      : tile(xway * tiles_per_xway + dir * tiles_per_road + seg / tile_segments * tiles_per_week +
             minute / tile_minutes),
        cell(minute % tile_minutes * tile_segments + seg % tile_segments) {}

  uint32_t tile;
  uint32_t cell;
};

struct SegmentRows {
  explicit SegmentRows(const Multiarray& rows)
      : days(rows[segment_history::day]),
        minutes(rows[segment_history::minute]),
        xways(rows[segment_history::xway]),
        dirs(rows[segment_history::dir]),
        segs(rows[segment_history::seg]),
        lavs(rows[segment_history::lav]),
        cars(rows[segment_history::cars]),
        tolls(rows[segment_history::toll]) {}

  // Toll does not affect any answer, so its hash suffices to distinguish a duplicate from a conflict.
  Entry make_entry(size_t row) const {
    const uint32_t day = days[row] - 1;
    const TileCell tile_cell(xways[row], dirs[row], segs[row], day % 7 * minutes_per_day + minutes[row] - 1);
    return {.value = scramble(tolls[row]) << 24 | uint64_t{cars[row]} << 8 | static_cast<uint8_t>(lavs[row]),
            .key = uint64_t{tile_cell.tile} << 32 | (day / 7) << 16 | tile_cell.cell};
  }
  std::string format_key(size_t row) const {
    return std::format("Day {}, Min {}, XWay {}, Dir {} and Seg {}", days[row], minutes[row], xways[row], dirs[row],
                       segs[row]);
  }
  static uint32_t get_tile(const Entry& entry) { return entry.key >> 32; }
  static uint16_t get_cell(const Entry& entry) { return entry.key; }
  static int8_t get_lav(const Entry& entry) { return static_cast<int8_t>(entry.value); }
  static uint16_t get_cars(const Entry& entry) { return entry.value >> 8; }

  std::span<const uint8_t> days;
  std::span<const uint16_t> minutes;
  std::span<const uint16_t> xways;
  std::span<const uint8_t> dirs;
  std::span<const uint8_t> segs;
  std::span<const int8_t> lavs;
  std::span<const uint16_t> cars;
  std::span<const int64_t> tolls;
};

// Averages over the weeks, one tile at a time.
class TilePacker {
 public:
  explicit TilePacker(ShareSpool& spool) : spool_(spool) {}

  void add(const Entry& entry) {
    if (SegmentRows::get_lav(entry) < 0) return;
    if (tile_ != SegmentRows::get_tile(entry)) flush();
    tile_ = SegmentRows::get_tile(entry);
    Sums& sums = sums_[SegmentRows::get_cell(entry)];
    ++sums.rows;
    sums.speed += SegmentRows::get_lav(entry);
    sums.cars += SegmentRows::get_cars(entry);
  }

  void flush() {
    if (!tile_) return;
    std::array<int64_t, tile_cells> speeds;
    std::array<int64_t, tile_cells> cars;
    for (size_t cell = 0; cell < tile_cells; ++cell) {
      const Sums sums = std::exchange(sums_[cell], {});
      speeds[cell] = sums.rows == 0 ? free_speed : sums.speed / sums.rows;
      cars[cell] = sums.rows == 0 ? 0 : sums.cars / sums.rows;
    }
    std::string blob;
    pack_series(speeds, blob);
    pack_series(cars, blob);
    spool_.add({.id = *tile_, .xway = *tile_ / tiles_per_xway, .bytes = blob});
  }

 private:
  struct Sums {
    uint32_t rows = 0;
    uint32_t speed = 0;
    uint32_t cars = 0;
  };

  ShareSpool& spool_;
  std::optional<uint32_t> tile_;
  std::array<Sums, tile_cells> sums_;
};

void load(const HistoryShare& share, TableWriter& table) {
  ShareSpool spool(share);
  TilePacker packer(spool);
  for_each_distinct_entry<SegmentRows>(share, spool, [&](const Entry& entry) { packer.add(entry); });
  packer.flush();
  spool.replay(spool.get_stride("XWay") * tiles_per_xway,
               [&](const Record& tile) { table.add({tile.id, tile.bytes}); });
}

struct Trip {
  uint32_t xway;
  uint32_t seg;
  uint32_t end_seg;
  int32_t start_minute;
  int32_t seconds = 0;
  int64_t toll = 0;

  bool has_arrived() const { return seg == end_seg; }
  bool is_westward() const { return seg > end_seg; }
  TileCell get_tile_cell() const {
    return {xway, is_westward(), seg, (start_minute + seconds / 60) % minutes_per_week};
  }

  // Advances the trip until it arrives or leaves `tile`. An empty `blob` means no traffic.
  void cross_tile(uint32_t tile, std::string_view blob) {
    Unpacker bytes(blob);
    const Series speeds = blob.empty() ? Series(free_speed, 0, {}) : bytes.read_series(tile_cells);
    const Series cars = blob.empty() ? Series(0, 0, {}) : bytes.read_series(tile_cells);
    while (!has_arrived() && get_tile_cell().tile == tile) {
      const uint32_t cell = get_tile_cell().cell;
      const auto speed = static_cast<int32_t>(speeds[cell]);
      const int32_t moving_speed = std::max(speed, 1);
      toll += compute_toll(speed, cars[cell]);
      seconds += (3600 + moving_speed - 1) / moving_speed;
      seg += is_westward() ? -1 : 1;
    }
  }
};

// A trip's next tile depends on its previous one, so all trips advance together, with one statement per step.
Answers look_up(Sql& sql, const std::string& table, const Multiarray& requests) {
  using namespace travel_requests;
  std::vector<Trip> trips;
  std::vector<BlobRequest> blob_requests;
  const auto request_next_tile = [&](uint32_t row) {
    if (!trips[row].has_arrived()) blob_requests.push_back({trips[row].get_tile_cell().tile, row});
  };
  for (uint32_t row = 0; row < requests.size(); ++row) {
    const int32_t start = (requests[weekday][row] - 1) * int32_t{minutes_per_day} + requests[minute_of_day][row] - 1;
    trips.push_back({requests[xway][row], requests[first_seg][row], requests[end_seg][row], start});
    request_next_tile(row);
  }
  while (!blob_requests.empty()) {
    fetch_blobs(sql, table, std::exchange(blob_requests, {}),
                [&](const BlobRequest& blob_request, std::string_view blob) {
                  trips[blob_request.request].cross_tile(blob_request.id, blob);
                  request_next_tile(blob_request.request);
                });
  }
  Answers answers{Multiarray(travel_times::schema())};
  answers.rows.reserve(trips.size());
  for (uint32_t row = 0; row < trips.size(); ++row) {
    answers.rows.push_back(requests[travel_requests::time][row], requests[qid][row], trips[row].seconds,
                           trips[row].toll);
    answers.requests.push_back(row);
  }
  return answers;
}

}  // namespace

QueryFunction make_travel_time_query() {
  return {.name = "lr.travel_time",
          .input = &travel_requests::schema(),
          .output = &travel_times::schema(),
          .history = &segment_history::schema(),
          .shard_by = "xway",
          .layouts = {
              {.name = "packed", .table = "packed_week", .columns = blob_columns, .load = load, .look_up = look_up}}};
}

}  // namespace braid::lr
