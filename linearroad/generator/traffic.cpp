#include "linearroad/generator/expressway.h"
#include "linearroad/generator/generator.h"

namespace braid::lr {
namespace {

// Within a second, rows are ordered by expressway.
class Traffic : public RowSource {
 public:
  explicit Traffic(const Scenario& scenario) : seconds_(scenario.get_duration_seconds()) {
    for (uint32_t xway = 0; xway < scenario.get_xway_count(); ++xway) expressways_.emplace_back(scenario, xway);
  }

  std::optional<Multiarray> next() override {
    if (time_ == seconds_) return std::nullopt;
    Multiarray rows(events::schema());
    rows.reserve(generated_batch_rows + generated_batch_rows / 8);
    while (time_ < seconds_ && rows.size() < generated_batch_rows) {
      expressways_[xway_].simulate_second(time_, fleet_, rows);
      if (++xway_ == expressways_.size()) {
        xway_ = 0;
        ++time_;
      }
    }
    return rows;
  }

 private:
  int32_t seconds_;
  std::vector<SimulatedExpressway> expressways_;
  Fleet fleet_;
  int32_t time_ = 0;
  size_t xway_ = 0;
};

}  // namespace

std::unique_ptr<RowSource> generate_traffic(const Scenario& scenario) { return std::make_unique<Traffic>(scenario); }

}  // namespace braid::lr
