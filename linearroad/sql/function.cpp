#include "linearroad/sql/function.h"

#include "linearroad/schemas/schemas.h"

namespace braid::lr {

ProcedureFunction make_sql_expressways() {
  return {.name = "lr.expressways_in_sql",
          .input = &events::schema(),
          .outputs = {{"tolls", &tolls::schema(), "toll_answers"},
                      {"accidents", &accidents::schema(), "accident_answers"},
                      {"balances", &balances::schema(), "balance_answers"},
                      {"expenditures", &expenditures::schema(), "expenditure_answers", true}},
          .script = sql_script,
          .history_function = "lr.expenditure",
          .history_layout = "plain"};
}

}  // namespace braid::lr
