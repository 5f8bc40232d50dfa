#include <algorithm>

#include "linearroad/generator/rows_of_type.h"

namespace braid::lr {
namespace {

// Rows are numbered by vehicle and then by day.
constexpr uint64_t get_row_index(uint32_t vid, int day) { return uint64_t{vid} * toll_history_days + day - 1; }

std::vector<uint64_t> find_requested_rows(const Scenario& scenario) {
  std::vector<uint64_t> indexes;
  for_each_of_type(scenario, events::expenditure_request, [&](const Multiarray& rows, size_t row) {
    indexes.push_back(get_row_index(rows[events::vid][row], rows[events::day][row]));
  });
  std::ranges::sort(indexes);
  indexes.erase(std::unique(indexes.begin(), indexes.end()), indexes.end());
  return indexes;
}

class TollHistory : public RowSource {
 public:
  TollHistory(const Scenario& scenario, Extent extent)
      : scenario_(scenario),
        requested_(extent == Extent::asked ? find_requested_rows(scenario) : std::vector<uint64_t>()),
        size_(extent == Extent::full ? scenario.count_vehicles() * toll_history_days : requested_.size()) {}

  std::optional<Multiarray> next() override {
    using namespace toll_history;
    if (next_index_ == size_) return std::nullopt;
    Multiarray rows(schema(), std::min<uint64_t>(size_ - next_index_, generated_batch_rows));
    const Random tolls = scenario_.make_random(Scenario::Part::tolls);
    for (size_t row = 0; row < rows.size(); ++row) {
      const uint64_t index = requested_.empty() ? next_index_ + row : requested_[next_index_ + row];
      const uint32_t row_vid = index / toll_history_days;
      const uint8_t row_day = index % toll_history_days + 1;
      rows[vid][row] = row_vid;
      rows[day][row] = row_day;
      rows[xway][row] = scenario_.get_history_xway(row_vid, row_day);
      rows[toll][row] = tolls.derive_sequence(index).draw_below(100);
    }
    next_index_ += rows.size();
    return rows;
  }

 private:
  Scenario scenario_;
  std::vector<uint64_t> requested_;
  uint64_t size_;
  uint64_t next_index_ = 0;
};

}  // namespace

std::unique_ptr<RowSource> generate_toll_history(const Scenario& scenario, Extent extent) {
  return std::make_unique<TollHistory>(scenario, extent);
}

}  // namespace braid::lr
