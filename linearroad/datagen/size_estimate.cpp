#include "linearroad/datagen/size_estimate.h"

#include <cmath>

#include "linearroad/generator/congestion.h"
#include "linearroad/schemas/schemas.h"

namespace braid::lr {
namespace {

constexpr double vehicles_per_road_second = 6.26;

double estimate_vehicle_count(const Scenario& scenario) {
  return vehicles_per_road_second * scenario.roads * scenario.get_duration_seconds();
}

// The mean number of decimal digits of the integers below `count`.
double get_mean_digit_count(double count) {
  double digits = 1;
  for (uint64_t power = 10; power < count; power *= 10) digits += 1 - power / count;
  return digits;
}

}  // namespace

uint64_t SizeEstimate::get_bytes(FileFormat format) const {
  return format == FileFormat::csv ? static_cast<uint64_t>(rows * csv_row_bytes)
                                   : Multiarray::packed_size(*schema, static_cast<size_t>(rows));
}

SizeEstimate estimate_traffic_size(const Scenario& scenario, int32_t first_minute) {
  // For one expressway, sampled every 30 minutes.
  constexpr std::array rows_per_second{15, 640, 1020, 1260, 1440, 1580, 1700, 1800, 1880, 1950, 2000, 2050, 2100};
  double rows = 0;
  for (int32_t time = first_minute * 60; time < scenario.get_duration_seconds(); ++time)
    rows += interpolate(rows_per_second, 1800, time);
  return {.rows = rows * scenario.roads / 2,
          .csv_row_bytes = 39.2 + get_mean_digit_count(scenario.get_duration_seconds()) +
                           get_mean_digit_count(estimate_vehicle_count(scenario)) +
                           get_mean_digit_count(scenario.get_xway_count()),
          .schema = &events::schema()};
}

SizeEstimate estimate_toll_history_size(const Scenario& scenario, Extent extent) {
  const double requests = estimate_traffic_size(scenario).rows / 1000;
  return {.rows = extent == Extent::full ? estimate_vehicle_count(scenario) * toll_history_days : requests,
          .csv_row_bytes = 7.8 + get_mean_digit_count(estimate_vehicle_count(scenario)) +
                           get_mean_digit_count(scenario.get_xway_count()),
          .schema = &toll_history::schema()};
}

SizeEstimate estimate_segment_history_size(const Scenario& scenario, Extent extent) {
  const double all_rows = double{segment_history_days} * 1440 * segments * scenario.roads;
  // A request looks up ten weeks of about 30 segments. Most trips cross the middle, so they soon overlap.
  const double looked_up = estimate_traffic_size(scenario).rows * 0.004 * 10 * 30;
  const double busy_rows = 0.85 * all_rows;
  return {.rows = extent == Extent::full ? all_rows : busy_rows * (1 - std::exp(-looked_up / busy_rows)),
          .csv_row_bytes = (extent == Extent::full ? 21.9 : 22.6) + get_mean_digit_count(scenario.get_xway_count()),
          .schema = &segment_history::schema()};
}

}  // namespace braid::lr
