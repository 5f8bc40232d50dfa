#pragma once

#include <functional>
#include <string>

#include "linearroad/validator/answer.h"
#include "proto/multiarray.h"

namespace braid::lr::validator {

// A replayable source: each call passes all its rows, batch by batch, to the argument.
using Rows = std::function<void(const std::function<void(const Multiarray&)>&)>;

// Requests whose history is empty here get no answer.
struct Workload {
  Rows input;
  Rows history;
  Rows segment_history;
};

// Passes every expected answer, including unmatched ones, to `on_answer`, and every charge to `on_charge` if set.
void compute_answers(const Workload& workload, const std::function<void(const Answer&)>& on_answer,
                     const std::function<void(const Charge&)>& on_charge = {});

// Returns the expected answers to rows of lr.events, as lines of text in which Emit equals Time.
std::string format_expected_answers(const Multiarray& events, const Multiarray* history = nullptr,
                                    const Multiarray* segment_history = nullptr);

}  // namespace braid::lr::validator
