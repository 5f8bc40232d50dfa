#pragma once

#include "proto/functions.h"
#include "proto/query_function.h"

// The two queries that are answered from MySQL.
namespace braid::lr {

QueryFunction make_expenditure_query();
QueryFunction make_travel_time_query();

// Selects the daily expenditure requests from the input, for a topology that answers nothing else.
MapFunction make_expenditure_request_filter();

}  // namespace braid::lr
