#pragma once

#include "linearroad/schemas/schemas.h"
#include "proto/multiarray.h"

// Requests that need a history leave the input as rows of their own schemas.
namespace braid::lr {

inline void append_expenditure_request(const Multiarray& input, size_t row, Multiarray& requests) {
  requests.push_back(input[events::time][row], static_cast<uint32_t>(input[events::qid][row]), input[events::vid][row],
                     input[events::xway][row], static_cast<uint8_t>(input[events::day][row]));
}

inline void append_travel_request(const Multiarray& input, size_t row, Multiarray& requests) {
  requests.push_back(input[events::time][row], static_cast<uint32_t>(input[events::qid][row]), input[events::xway][row],
                     static_cast<uint8_t>(input[events::first_seg][row]),
                     static_cast<uint8_t>(input[events::end_seg][row]), input[events::weekday][row],
                     static_cast<uint16_t>(input[events::minute_of_day][row]));
}

}  // namespace braid::lr
