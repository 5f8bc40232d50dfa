#include "linearroad/history/queries.h"
#include "linearroad/schemas/for_each_event.h"
#include "linearroad/traffic/requests.h"

namespace braid::lr {
namespace {

class RequestFilter : public Mapper {
 public:
  explicit RequestFilter(Counters& counters) : counters_(counters) {}

  void rows(const Multiarray& input, std::span<Multiarray> outputs) override {
    size_t skipped_count = input.size();
    for_each_event(input, events::expenditure_request, [&](size_t row) {
      append_expenditure_request(input, row, outputs.front());
      --skipped_count;
    });
    if (skipped_count > 0) counters_["skipped_rows_of_other_types"] += skipped_count;
  }

  void save(StateWriter& /*state*/) override {}

 private:
  Counters& counters_;
};

}  // namespace

MapFunction make_expenditure_request_filter() {
  return {.name = "lr.pick_expenditure_requests",
          .input = &events::schema(),
          .outputs = {{"expenditure_requests", &expenditure_requests::schema()}},
          .make = [](Counters& counters) { return std::make_unique<RequestFilter>(counters); }};
}

}  // namespace braid::lr
