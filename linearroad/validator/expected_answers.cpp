#include "linearroad/validator/expected_answers.h"

#include "linearroad/validator/expenditure_model.h"
#include "linearroad/validator/road_model.h"
#include "linearroad/validator/travel_model.h"

namespace braid::lr::validator {

void compute_answers(const Workload& workload, const std::function<void(const Answer&)>& on_answer,
                     const std::function<void(const Charge&)>& on_charge) {
  RoadModel roads;
  ExpenditureModel expenditures;
  TravelModel trips;
  Outcome outcome;
  workload.input([&](const Multiarray& events) {
    roads.add_events(events, outcome);
    for (const Answer& answer : outcome.answers) on_answer(answer);
    if (on_charge) std::ranges::for_each(outcome.charges, on_charge);
    outcome.answers.clear();
    outcome.charges.clear();
    if (workload.history) expenditures.add_requests(events);
    if (workload.segment_history) trips.add_requests(events);
  });
  roads = {};  // frees memory for the histories

  if (workload.history) {
    workload.history([&](const Multiarray& rows) { expenditures.add_history(rows); });
    expenditures.emit_answers(on_answer);
  }
  if (workload.segment_history) {
    workload.segment_history([&](const Multiarray& rows) { trips.add_history(rows); });
    if (trips.has_repeats()) workload.segment_history([&](const Multiarray& rows) { trips.verify_repeats(rows); });
    trips.emit_answers(on_answer);
  }
}

std::string format_expected_answers(const Multiarray& events, const Multiarray* history,
                                    const Multiarray* segment_history) {
  const auto make_source = [](const Multiarray* rows) -> Rows {
    if (rows == nullptr) return {};
    return [rows](const auto& consume) { consume(*rows); };
  };
  std::string text;
  compute_answers({make_source(&events), make_source(history), make_source(segment_history)},
                  [&](const Answer& answer) {
                    if (!answer.unmatched) text += format_answer(answer) + '\n';
                  });
  return text;
}

}  // namespace braid::lr::validator
