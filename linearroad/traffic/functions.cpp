#include "linearroad/traffic/functions.h"

#include <algorithm>

#include "linearroad/schemas/for_each_event.h"
#include "linearroad/traffic/expressways.h"

namespace braid::lr {
namespace {

void route_by_xway(const Multiarray& rows, std::span<uint32_t> keys) {
  std::ranges::copy(rows[events::xway], keys.begin());
}

// Any expressway may have charged the vehicle, so the request is broadcast to every worker.
void select_balance_requests(const Multiarray& rows, std::vector<uint32_t>& selection) {
  for_each_event(rows, events::balance_request, [&](size_t row) { selection.push_back(row); });
}

void sum_balances(Multiarray& total, const Multiarray& part) {
  if (!std::ranges::equal(total[balances::qid], part[balances::qid]))
    throw Error("lr.sum_balance: the QIDs of two workers' balances differ ({} and {} rows)", total.size(), part.size());
  const std::span sums = total[balances::balance];
  std::ranges::transform(sums, part[balances::balance], sums.begin(), checked_add);
}

}  // namespace

void add_traffic_functions(Catalog& catalog) {
  catalog.add(RouteFunction{"lr.xway", &events::schema(), route_by_xway, {"xway"}});
  catalog.add(BroadcastFunction{"lr.balance_request", &events::schema(), select_balance_requests});
  catalog.add(Expressways::make_function());
  catalog.add(CombineFunction{"lr.sum_balance", &balances::schema(), sum_balances});
}

}  // namespace braid::lr
