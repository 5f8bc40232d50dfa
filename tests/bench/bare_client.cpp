// Makes the calls of linear-road-sql.yaml from one thread, with no stream system around them:
//   bare_client INPUT [COPIES [ENGINE [BATCH]]]
// Like the `seconds` of a run's report, its time excludes the server's startup.

#include <print>

#include "coordinator/config/sizing.h"
#include "dbnode/call/procedures.h"
#include "linearroad/plugin/catalog.h"
#include "linearroad/schemas/schemas.h"
#include "runtime/connectors/file/open_rows.h"
#include "runtime/os/clock.h"
#include "runtime/os/guarded_main.h"
#include "runtime/replay/batcher.h"
#include "runtime/replay/strides.h"

int main(int argc, char** argv) {
  using namespace braid;
  return guarded_main([&] {
    if (argc < 2) throw UsageError("usage: bare_client INPUT [COPIES [ENGINE [BATCH]]]");
    const Schema& schema = lr::events::schema();
    const uint32_t copies = argc > 2 ? std::stoul(argv[2]) : 1;
    const Plan plan{.multiplication = fill_missing_strides({copies}, {{argv[1], &schema}})};
    CallPlan call{.function = "lr.expressways_in_sql", .data = std::filesystem::temp_directory_path()};
    call.engine = argc > 3 ? argv[3] : "MEMORY";
    if (argc > 4) call.batch = std::stoul(argv[4]);
    const NodePlan node{.role = call};
    Catalog catalog;
    lr::add_functions(catalog);
    Procedures procedures(plan, node, catalog, {}, {});

    const int64_t start_ns = get_steady_time_ns();
    const std::unique_ptr<RowSource> source = open_rows(argv[1], schema);
    size_t row_bytes = 0;
    for (const ColumnInfo& column : schema.columns) row_bytes += width_of(column.type);
    Batcher batcher(*source, schema, {get_max_batch_rows(row_bytes, /*paced=*/false), plan.multiplication});
    uint64_t row_count = 0;
    uint64_t output_row_count = 0;
    while (!batcher.fill() || !batcher.get_batch().empty()) {
      const Multiarray batch = batcher.take();
      row_count += batch.size();
      for (const Multiarray& output : procedures.take(batch)) output_row_count += output.size();
    }
    const double seconds = static_cast<double>(get_steady_time_ns() - start_ns) / ns_per_second;
    std::println("{} rows and {} answers in {:.2f} s: {:.0f} rows a second", row_count, output_row_count, seconds,
                 row_count / seconds);
    return 0;
  });
}
