#pragma once

#include "linearroad/generator/generator.h"
#include "linearroad/schemas/for_each_event.h"

namespace braid::lr {

// Calls `visitor(rows, row)` for each row of one type in the scenario's traffic.
template <class Visitor>
void for_each_of_type(const Scenario& scenario, uint8_t type, Visitor visitor) {
  const auto traffic = generate_traffic(scenario);
  while (const auto rows = traffic->next()) for_each_event(*rows, type, [&](size_t row) { visitor(*rows, row); });
}

}  // namespace braid::lr
