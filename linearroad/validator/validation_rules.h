#pragma once

#include "linearroad/validator/answer_parser.h"
#include "proto/multiplication.h"

namespace braid::lr::validator {

// The rules that answers are validated against.
struct ValidationRules {
  AnswerFormat format;
  // The paper's tolerances, for other engines: a balance may be 60 s old, and an unmatched request may be answered 0.
  bool loose = false;
  Multiplication multiplication;
  // Earlier minutes were fast-forwarded, so their answers are not judged for lateness.
  int64_t pace_from = 0;
  // If false, the type 3 and 4 requests before `pace_from` were dropped.
  bool fast_forward_queries = true;

  bool expects(const Answer& answer) const {
    const bool dropped = answer.query >= expenditure_query && !fast_forward_queries && answer.time / 60 < pace_from;
    return format.judged[answer.query] && !dropped;
  }

  bool is_timed(int64_t minute) const { return format.emit != EmitFormat::none && minute >= pace_from; }

  // The difference between the slots of consecutive copies of an answer.
  Slots get_copy_step(Query query) const {
    Slots step{};
    for (const Slot slot : {id_slot, xway_slot}) {
      const auto stride = multiplication.strides.find(std::string(get_column_name(query, slot)));
      if (format.layout.has_column(query, slot) && stride != multiplication.strides.end()) step[slot] = stride->second;
    }
    return step;
  }
};

}  // namespace braid::lr::validator
