// The work that each stage does for a row, alone in one thread: stages_bench INPUT.csv [--benchmark_filter=...]

#include <benchmark/benchmark.h>

#include <print>

#include "coordinator/config/sizing.h"
#include "linearroad/plugin/catalog.h"
#include "linearroad/schemas/schemas.h"
#include "proto/batch/partition.h"
#include "proto/plan/plan.h"
#include "runtime/connectors/file/open_rows.h"
#include "runtime/formats/csv/formatter.h"
#include "runtime/replay/batcher.h"

namespace braid {
namespace {

std::string input;
Catalog catalog;

// Times `action` on each batch of the multiplied input, excluding the time to read it.
template <class Action>
void time_batches(benchmark::State& state, uint32_t copies, Action action) {
  Multiplication multiplication{copies};
  widen_strides(input, lr::events::schema(), multiplication.strides);
  const auto source = open_rows(input, lr::events::schema());
  size_t row_bytes = 0;
  for (const ColumnInfo& column : lr::events::schema().columns) row_bytes += width_of(column.type);
  Batcher batcher(*source, lr::events::schema(), {get_max_batch_rows(row_bytes, /*paced=*/false), multiplication});
  for ([[maybe_unused]] auto once : state) {
    state.PauseTiming();
    while (!batcher.fill() || !batcher.get_batch().empty()) {
      const Multiarray rows = batcher.take();
      state.ResumeTiming();
      action(rows);
      state.PauseTiming();
      state.SetItemsProcessed(state.items_processed() + rows.size());
    }
    state.ResumeTiming();
  }
}

void read(benchmark::State& state) {
  size_t row_count = 0;
  for ([[maybe_unused]] auto once : state) {
    const auto source = open_rows(input, lr::events::schema());
    while (const std::optional<Multiarray> batch = source->next()) row_count += batch->size();
  }
  state.SetItemsProcessed(row_count);
}

void split(benchmark::State& state) {
  Routing routing;
  time_batches(state, state.range(), [&](const Multiarray& rows) {
    routing = {std::vector<uint32_t>(rows.size())};
    catalog.routes.at("lr.xway").keys(rows, routing.keys);
    catalog.broadcasts.at("lr.balance_request").choose(rows, routing.broadcast);
    benchmark::DoNotOptimize(partition(rows, routing, 2));
  });
}

void work(benchmark::State& state, bool with_formatting) {
  const MapFunction& function = catalog.maps.at("lr.expressways");
  Counters counters;
  const std::unique_ptr<Mapper> mapper = function.make(counters);
  std::vector<Multiarray> outputs;
  for (const MapFunction::Output& output : function.outputs) outputs.emplace_back(*output.schema);
  CsvFormatter formatter;
  time_batches(state, state.range(), [&](const Multiarray& rows) {
    mapper->rows(rows, outputs);
    if (with_formatting) benchmark::DoNotOptimize(formatter.format(outputs.front()));
    for (Multiarray& output : outputs) output.resize(0);
  });
}

BENCHMARK(read)->Iterations(1);
BENCHMARK(split)->Iterations(1)->ArgName("copies")->Arg(1)->Arg(16);
BENCHMARK_CAPTURE(work, alone, false)->Iterations(1)->ArgName("copies")->Arg(1)->Arg(16);
BENCHMARK_CAPTURE(work, and_format, true)->Iterations(1)->ArgName("copies")->Arg(1);

}  // namespace
}  // namespace braid

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (argc != 2) {
    std::println(stderr, "usage: stages_bench INPUT");
    return 2;
  }
  braid::input = argv[1];
  braid::lr::add_functions(braid::catalog);
  benchmark::RunSpecifiedBenchmarks();
}
