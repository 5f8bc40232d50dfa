#include "linearroad/plugin/catalog.h"

#include "linearroad/history/queries.h"
#include "linearroad/sql/function.h"
#include "linearroad/traffic/functions.h"

namespace braid::lr {

void add_functions(Catalog& catalog) {
  add_traffic_functions(catalog);
  catalog.add(make_expenditure_query());
  catalog.add(make_travel_time_query());
  catalog.add(make_expenditure_request_filter());
  catalog.add(make_sql_expressways());
}

}  // namespace braid::lr
