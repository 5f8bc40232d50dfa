#include <gmock/gmock.h>

#include <algorithm>
#include <format>

#include "proto/declarations.h"
#include "tests/simulation/declared_run.h"
#include "tests/support/errors.h"

namespace braid::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

const Schema keyed_rows = make_schema({"test.keyed", {{"t", {}}, {"g", {}}, {"v", {}}}, "t"});

class Identity : public Mapper {
  void rows(const Multiarray& input, std::span<Multiarray> outputs) override { outputs[0].append(input); }
};

// Runs `stages` after the stage `in`, and returns the sorted lines of the stage `last`.
std::vector<std::string> run_stages(std::string_view stages) {
  Catalog catalog;
  catalog.add(RouteFunction{"test.by_time", &keyed_rows, [](const Multiarray& rows, std::span<uint32_t> keys) {
                              std::ranges::copy(rows[Column<int64_t>{0}], keys.begin());
                            }});
  catalog.add(MapFunction{
      "test.identity", &keyed_rows, {{"rows", &keyed_rows}}, [](Counters&) { return std::make_unique<Identity>(); }});
  const std::string topology = std::format(R"(
schemas: {{row: {{time: t, columns: {{t: integer, g: integer, v: integer}}}}}}
databases: {{db: {{servers: [/a, /b, /c], user: u, database: d}}}}
stages:
  in: {{read: "${{input}}", schema: row, window_rows: 2}}
  out: {{merge: last, write: out.csv}}
  {}
)",
                                           stages);
  return DeclaredRun(topology, "1,1,5\n2,1,-1\n3,4,-2\n4,4,7\n5,1,8\n", 0, catalog).get_sorted_lines("out.csv");
}

const std::string broadcasting_split = "all: {split: in, nodes: 2, route: hash(g), broadcast: v < 0}\n  ";
const std::string plugin_split = "parts: {split: in, nodes: 2, route: test.by_time}\n  ";

TEST(Broadcast, ReachesAnAggregateOnce) {
  for (const std::string path :
       {"rows: {filter: all, nodes: 3, where: t > 0}",
        ("renamed: {select: all, nodes: 3, columns: [t, v as g, g as v]}\n"
         "  rows: {select: renamed, columns: [t, g as v]}"),
        "rows: {lookup: all, database: db, table: t, on: g, fetch: {w: integer}, shard_by: replicas}",
        "rows: {lookup: all, database: db, table: t, on: g, fetch: {w: integer}, shard_by: modulo(g)}",
        "rows: {split: all, nodes: 3, route: hash(t)}",
        "kept: {filter: all, nodes: 3, where: t > 0}\n  rows: {merge: kept, layers: 2}"}) {
    EXPECT_THAT(
        run_stages(broadcasting_split + path + "\n  last: {aggregate: rows, over: 1m, compute: {n: count, v: sum(v)}}"),
        ElementsAre("start,end,n,v", "0,60,5,17"))
        << path;
  }
  EXPECT_THAT(run_stages(broadcasting_split + "last: {aggregate: all, nodes: 3, by: g, over: 1m, compute: {n: count}}"),
              ElementsAre("start,end,g,n", "0,60,1,3", "0,60,4,2"));
}

TEST(Broadcast, ReachesAWriterAndAZipOnce) {
  const std::string negative = broadcasting_split + "negative: {filter: all, nodes: 3, where: v < 0}\n  ";
  for (const char* last : {"last: {merge: negative}", "last: {zip: negative, combine: sum(v)}"}) {
    EXPECT_THAT(run_stages(negative + last), ElementsAre("t,g,v", "2,1,-1", "3,4,-2")) << last;
  }
}

TEST(Broadcast, ReachesEveryWorkerOfAMapBesideAFilter) {
  EXPECT_THAT(run_stages(broadcasting_split +
                         "mapped: {map: all, nodes: 3, function: test.identity}\n"
                         "  summed: {zip: mapped, combine: sum(v)}\n"
                         "  negative: {filter: all, nodes: 3, where: v < 0}\n  last: {merge: [summed, negative]}"),
              ElementsAre("t,g,v", "1,1,5", "2,1,-1", "2,1,-3", "3,4,-2", "3,4,-6", "4,4,7", "5,1,8"));
}

TEST(PluginRoute, ProducesCompleteAggregates) {
  EXPECT_THAT(run_stages(plugin_split + "last: {aggregate: parts, nodes: 2, over: 1m, compute: {n: count}}"),
              ElementsAre("start,end,n", "0,60,5"));
  EXPECT_THAT(run_stages(plugin_split + "last: {aggregate: parts, nodes: 3, by: g, over: 1m, compute: {v: mean(v)}}"),
              ElementsAre("start,end,g,v", "0,60,1,4.0000", "0,60,4,2.5000"));
  EXPECT_THAT(run_stages(plugin_split + "shares: {aggregate: parts, nodes: 3, by: g, over: 1m, compute: {n: count}}\n"
                                        "  last: {zip: shares, combine: sum(n)}"),
              ElementsAre("start,end,g,n", "0,60,1,3", "0,60,4,2"));
}

TEST(BuiltInRoute, ProducesCompleteAggregatesWhenRoutedByNonKeyColumn) {
  EXPECT_THAT(run_stages("parts: {split: in, route: modulo(t)}\n"
                         "  last: {aggregate: parts, nodes: 3, by: g, over: 1m, compute: {n: count, v: max(v)}}"),
              ElementsAre("start,end,g,n,v", "0,60,1,3,8", "0,60,4,2,7"));
}

TEST(PartialAggregates, MustBeSummedInEveryInputOfAZip) {
  const std::string stages = plugin_split +
                             "complete: {aggregate: in, over: 1m, compute: {n: count, v: sum(v)}}\n"
                             "  shares: {aggregate: parts, nodes: 2, over: 1m, compute: {n: count, v: sum(v)}}\n"
                             "  last: {zip: [complete, shares], combine: sum(n)}";
  EXPECT_THAT(get_error_message([&] { run_stages(stages); }), HasSubstr("it must be sum(n, v)"));
}

TEST(SequencedRows, ReachUnsequencedWriterWithTextOfAnyLength) {
  for (size_t length = 1; length < 70; ++length) {
    const std::string row = "1," + std::string(length, 'x');
    const DeclaredRun run(R"(schemas: {row: {time: t, columns: {t: integer, id: text}}}
stages:
  in: {read: "${input}", schema: row}
  out: {merge: in, write: out.csv}
  counts: {aggregate: in, over: 1m, compute: {n: count}}
  counts_out: {merge: counts, write: counts.csv}
)",
                          row + "\n");
    EXPECT_THAT(run.get_sorted_lines("out.csv"), ElementsAre("t,id", row));
  }
}

}  // namespace
}  // namespace braid::test
