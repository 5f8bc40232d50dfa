#include "linearroad/rate/trial_input.h"

#include "linearroad/datagen/resources.h"
#include "linearroad/datagen/size_estimate.h"
#include "linearroad/generator/generator.h"
#include "linearroad/schemas/schemas.h"
#include "proto/event_time.h"

namespace braid::lr {
namespace {

// A scenario's traffic from `first_time` on. Widens `strides` to cover the rows that it returns.
class TrafficSuffix : public RowSource {
 public:
  TrafficSuffix(const Scenario& scenario, int64_t first_time, Strides& strides)
      : traffic_(generate_traffic(scenario)), first_time_(first_time), strides_(strides) {}

  std::optional<Multiarray> next() override {
    std::optional<Multiarray> rows = traffic_->next();
    if (!rows) return rows;
    if (const size_t early = first_after(*rows, 0, first_time_ - 1); early > 0) {
      rows = rows->slice(early, rows->size() - early);
    }
    widen_strides(*rows, strides_);
    return rows;
  }

 private:
  std::unique_ptr<RowSource> traffic_;
  int64_t first_time_;
  Strides& strides_;
};

}  // namespace

TrialInput make_trial_input(const RateOptions& options, const Scenario& scenario, int32_t first_minute,
                            const std::filesystem::path& path) {
  const auto get_history_path = [&](int query) {
    const Extent extent = options.get_history_extent(query);
    return extent == Extent::none ? "" : GeneratorArguments{scenario, extent}.to_path();
  };
  TrialInput input{.scenario = scenario,
                   .path = path,
                   .history = get_history_path(events::expenditure_request),
                   .segment_history = get_history_path(events::travel_request),
                   .strides = {{"VID", scenario.count_vehicles()}, {"XWay", scenario.get_xway_count()}, {"QID", 1}}};
  require_disk_space(path, estimate_traffic_size(scenario, first_minute).get_bytes(FileFormat::packed),
                     "lower --distinct");
  TrafficSuffix traffic(scenario, first_minute * seconds_per_minute, input.strides);
  write_rows(traffic, events::schema(), FileFormat::packed, path);
  return input;
}

}  // namespace braid::lr
