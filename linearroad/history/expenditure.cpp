#include <algorithm>
#include <format>
#include <tuple>

#include "linearroad/history/blob_table.h"
#include "linearroad/history/queries.h"
#include "linearroad/history/vehicle_days.h"
#include "linearroad/schemas/schemas.h"

namespace braid::lr {
namespace {

namespace request = expenditure_requests;

// For each request, the toll of its row of the history.
using Tolls = std::vector<std::optional<int64_t>>;

Answers make_answers(const Tolls& tolls, const Multiarray& requests) {
  Answers answers{Multiarray(expenditures::schema())};
  answers.rows.reserve(tolls.size());
  for (uint32_t row = 0; row < tolls.size(); ++row) {
    if (const std::optional<int64_t> toll = tolls[row]) {
      answers.rows.push_back(requests[request::time][row], requests[request::qid][row], *toll);
      answers.requests.push_back(row);
    }
  }
  return answers;
}

// The server's cost is per row, not per byte, so vehicles with consecutive ids share a row. The row's blob holds their
// records, each with the vehicle's index in the group as its id.
constexpr uint32_t vehicles_per_row = 16;

void load_packed(const HistoryShare& share, TableWriter& table) {
  uint32_t id = 0;
  std::string blob;
  const auto flush = [&] {
    if (!blob.empty()) table.add({id, blob});
    blob.clear();
  };
  for_each_vehicle(share, [&](const Record& vehicle) {
    if (vehicle.id / vehicles_per_row != id) flush();
    id = vehicle.id / vehicles_per_row;
    pack_record({vehicle.id % vehicles_per_row, vehicle.xway, vehicle.bytes}, blob);
  });
  flush();
}

Answers look_up_packed(Sql& sql, const std::string& table, const Multiarray& requests) {
  const std::span vids = requests[request::vid];
  std::vector<BlobRequest> blob_requests(vids.size());
  for (uint32_t row = 0; row < vids.size(); ++row) blob_requests[row] = {vids[row] / vehicles_per_row, row};
  Tolls tolls(vids.size());
  fetch_blobs(sql, table, std::move(blob_requests), [&](const BlobRequest& blob_request, std::string_view blob) {
    const uint32_t row = blob_request.request;
    for (Unpacker vehicles(blob); !vehicles.empty();) {
      const Record vehicle = vehicles.read_record();
      if (vehicle.id != vids[row] % vehicles_per_row) continue;
      tolls[row] = VehicleDays(vehicle).find_toll(requests[request::day][row], requests[request::xway][row]);
      break;
    }
  });
  return make_answers(tolls, requests);
}

void load_plain(const HistoryShare& share, TableWriter& table) {
  for_each_vehicle(share, [&](const Record& vehicle) {
    const VehicleDays days(vehicle);
    for (size_t i = 0; i < days.size(); ++i)
      table.add({vehicle.id, days.get_day(i), days.get_xway(i), days.get_toll(i)});
  });
}

Answers look_up_plain(Sql& sql, const std::string& table, const Multiarray& requests) {
  using Key = std::tuple<int64_t, int64_t, int64_t>;
  std::multimap<Key, size_t> rows_by_key;
  std::string keys;
  for (size_t row = 0; row < requests.size(); ++row) {
    const Key key(requests[request::vid][row], requests[request::day][row], requests[request::xway][row]);
    rows_by_key.emplace(key, row);
    keys += std::format("{}({},{},{})", row == 0 ? "" : ",", get<0>(key), get<1>(key), get<2>(key));
  }
  Tolls tolls(requests.size());
  sql.select(std::format("SELECT vid, day, xway, toll FROM {} WHERE (vid, day, xway) IN ({})", table, keys),
             [&](const SqlRow& found) {
               if (found.is_null(3)) return;
               const auto [first, end] =
                   rows_by_key.equal_range({found.integer(0), found.integer(1), found.integer(2)});
               for (auto match = first; match != end; ++match) tolls[match->second] = found.integer(3);
             });
  return make_answers(tolls, requests);
}

}  // namespace

QueryFunction make_expenditure_query() {
  return {.name = "lr.expenditure",
          .input = &expenditure_requests::schema(),
          .output = &expenditures::schema(),
          .history = &toll_history::schema(),
          .shard_by = "xway",
          .layouts = {{.name = "packed",
                       .table = "packed_toll",
                       .columns = blob_columns,
                       .load = load_packed,
                       .look_up = look_up_packed},
                      {.name = "plain",
                       .table = "historical_toll",
                       .columns = "vid INT UNSIGNED NOT NULL, day TINYINT UNSIGNED NOT NULL, "
                                  "xway SMALLINT UNSIGNED NOT NULL, toll BIGINT NOT NULL, PRIMARY KEY (vid, day, xway)",
                       .plain = true,
                       .load = load_plain,
                       .look_up = look_up_plain}}};
}

}  // namespace braid::lr
