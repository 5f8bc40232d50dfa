#include "tests/simulation/random_topology.h"

#include <algorithm>
#include <format>
#include <map>
#include <random>

#include "proto/batch/value_text.h"
#include "proto/batch/values.h"
#include "proto/declarations.h"

namespace braid::test {
namespace {

const Schema rows_schema = make_schema({"test.rows",
                                        {{"t", {Meaning::timestamp}},
                                         {"k", {Meaning::text}},
                                         {"g", {}},
                                         {"v", {Meaning::decimal, 2, true}},
                                         {"a", {Meaning::text}},
                                         {"b", {Meaning::text, 0, true}}},
                                        "t"});
constexpr Column<int64_t> t{0};
constexpr Column<int64_t> k{1};
constexpr Column<int64_t> g{2};
constexpr Column<int64_t> v{3};

// Replaces `v` with a hash of all the rows of its `g` so far. With `alarms`, emits a row when a `g` has had no rows for
// two seconds, and for each `g` at the end.
class Chain : public Mapper {
 public:
  explicit Chain(bool alarms) : alarms_(alarms) {}

  void rows(const Multiarray& input, std::span<Multiarray> outputs) override {
    for (size_t row = 0; row < input.size(); ++row) {
      int64_t& hash = hashes_[input[g][row]];
      hash = (31 * hash + input[v][row] + input[t][row] % 997 + std::ssize(input.text(k.index, row))) % 1000;
      outputs[0].append(input, row, 1);
      set_value(outputs[0], rows_schema.columns[v.index], outputs[0].size() - 1, hash);
      if (alarms_) due_[input[g][row]] = input[t][row] + 2 * us_per_second;
    }
  }

  void advance(int64_t time, std::span<Multiarray> outputs) override {
    std::erase_if(due_, [&](const auto& alarm) {
      const auto [key, due] = alarm;
      if (due <= time)
        outputs[0].push_back(due, outputs[0].keep_text("an alarm"), key, hashes_[key],
                             outputs[0].keep_text(std::string(9 * key, 'a')), int64_t{0}, uint8_t{0}, uint8_t{1});
      return due <= time;
    });
  }

  void finish(std::span<Multiarray> outputs) override { advance(INT64_MAX, outputs); }
  void save(StateWriter& state) override { state(hashes_, due_); }
  void restore(StateReader& state) override { state(hashes_, due_); }

 private:
  bool alarms_;
  std::map<int64_t, int64_t> hashes_;
  std::map<int64_t, int64_t> due_;
};

class Builder {
 public:
  Builder(uint64_t query_seed, uint64_t layout_seed)
      : query_random_(query_seed), layout_random_(layout_seed), is_baseline_(layout_seed == 0) {}

  std::string build() {
    add(std::format("read: \"${{input}}\", schema: row, window_rows: {}",
                    is_baseline_ ? 10'000 : pick_random({1, 3, 20, 100})));
    for (size_t blocks = 2 + query_random_() % 4; blocks > 0; --blocks) {
      // A writer's link drops the sequence keys that the next block's link carries.
      stages_ += std::format("  copy{0}: {{merge: {1}, write: copy{0}.csv}}\n", blocks, get_last_stage());
      add_block();
    }
    add_chain("test.chain");
    add(std::format("merge: {}", get_last_stage()));
    add(std::format("merge: {}, write: out.csv", get_last_stage()));
    return std::format(
        "schemas:\n  row: {{time: t, columns: {{t: timestamp, k: text, g: integer, v: optional decimal(2), "
        "a: text, b: optional text}}}}\n"
        "databases:\n  db: {{servers: [/a{}], user: u, database: d}}\nlinks: {{credit_bytes: {}}}\nstages:\n{}",
        pick_random({1, 2}) == 1 ? "" : ", /b, /c", pick_random({1, 1, 700, 1 << 20}), stages_);
  }

 private:
  int pick_random(std::initializer_list<int> values) {
    return is_baseline_ ? 1 : values.begin()[layout_random_() % values.size()];
  }
  int pick_node_count() { return pick_random({1, 2, 3, 5}); }
  std::string get_last_stage(int back = 0) const { return std::format("s{}", stage_count_ - back); }
  void add(const std::string& stage) { stages_ += std::format("  s{}: {{{}}}\n", ++stage_count_, stage); }

  // Only a map stage may see a difference when the split broadcasts.
  void add_split(std::string_view route, bool may_broadcast = true) {
    const std::string_view broadcast = may_broadcast && pick_random({1, 2}) == 2 ? ", broadcast: g < 3" : "";
    add(std::format("split: {}, route: \"{}\", nodes: {}{}", get_last_stage(), route, pick_random({1, 2, 3}),
                    broadcast));
  }

  void add_chain(std::string_view function) {
    add_split(pick_random({1, 2}) == 1 ? "modulo(g)" : "hash(g)", false);
    add(std::format("map: {}, function: {}, nodes: {}", get_last_stage(), function, pick_node_count()));
  }

  void add_aggregate(std::string_view route, std::string_view aggregate_call) {
    const uint64_t step = 1 + query_random_() % 3;
    const uint64_t length = step * (1 + query_random_() % 2);
    add_split(pick_random({1, 1, 2}) == 1 ? route : "test.by_time");
    add(std::format(
        "aggregate: {}, by: [k, g, a, b], over: {}s, every: {}s, lateness: {}s, compute: {{v: {}(v)}}, nodes: {}",
        get_last_stage(), length, step, query_random_() % 4, aggregate_call, pick_node_count()));
  }

  void add_select(std::string_view time) {
    add(std::format("select: {}, columns: [{} as t, k, g, v, a, b], nodes: {}", get_last_stage(), time,
                    pick_node_count()));
  }

  void add_block() {
    if (query_random_() % 3 == 0) add_split("hash(a)");
    switch (query_random_() % 7) {
      case 0:
        return add_chain("test.chain");
      case 1:
        return add_chain("test.alarms");
      case 2:
        add_aggregate(pick_random({1, 2}) == 1 ? "hash(k)" : "hash(g, k)", "max");
        return add_select("start");
      case 3:
        add_aggregate("hash(t)", "sum");
        add(std::format("zip: {}, combine: sum(v), layers: {}", get_last_stage(), pick_random({1, 2})));
        add(std::format("zip: {}, combine: sum(v)", get_last_stage()));
        return add_select("start");
      case 4:
        add(std::format("lookup: {}, database: db, table: t, on: g, fetch: {{w: integer}}, shard_by: {}, batch: {}",
                        get_last_stage(), pick_random({1, 2}) == 1 ? "replicas" : "modulo(g)",
                        pick_random({1, 4, 1000})));
        return add_select("t");
      case 5:
        add(std::format("filter: {}, where: v > 3 or v is empty, nodes: {}", get_last_stage(), pick_node_count()));
        add(std::format("filter: {}, where: v < 6, nodes: {}", get_last_stage(1), pick_node_count()));
        return add(
            std::format("merge: [{}, {}], layers: {}", get_last_stage(1), get_last_stage(), pick_random({1, 2})));
      default:
        add_split("hash(k)");
        return add(std::format("merge: {}, layers: {}", get_last_stage(), pick_random({1, 2})));
    }
  }

  std::mt19937_64 query_random_;
  std::mt19937_64 layout_random_;
  bool is_baseline_;
  int stage_count_ = 0;
  std::string stages_;
};

}  // namespace

std::string make_random_topology(uint64_t query_seed, uint64_t layout_seed) {
  return Builder(query_seed, layout_seed).build();
}

std::string make_random_rows(uint64_t query_seed) {
  std::mt19937_64 random(query_seed);
  // The texts `a` and `b` depend on `k` and `g`, so they do not multiply the groups of an aggregate.
  std::map<std::pair<size_t, uint64_t>, std::string> text_fields;
  const auto make_text = [&] { return std::string(random() % (random() % 8 == 0 ? 2000 : 33), 'a' + random() % 26); };
  std::string text;
  for (int64_t row = 0, now_ms = 1'700'000'000'000; row < 120; ++row) {
    now_ms += static_cast<int64_t>(random() % 16 == 0 ? 9000 : random() % 500);
    const std::string time =
        format_value({Meaning::timestamp}, 1000 * (now_ms - static_cast<int64_t>(random() % 2500)));
    const std::string value =
        random() % 8 == 0 ? "" : format_value({Meaning::decimal, 2}, static_cast<int64_t>(random() % 1000));
    const size_t length = 1 + random() % 3 * 5;
    const uint64_t group = random() % 6;
    std::string& texts = text_fields[{length, group}];
    if (texts.empty()) {
      texts = '"' + make_text() + "\",";
      texts += make_text();
    }
    text += std::format("{},{},{},{},{}\n", time, std::string(length, 'k'), group, value, texts);
  }
  return text;
}

const Catalog& get_order_sensitive_catalog() {
  static const Catalog catalog = [] {
    Catalog functions;
    for (const bool alarms : {false, true}) {
      const auto make = [alarms](Counters&) { return std::make_unique<Chain>(alarms); };
      functions.add(MapFunction{alarms ? "test.alarms" : "test.chain", &rows_schema, {{"rows", &rows_schema}}, make});
    }
    functions.add(RouteFunction{"test.by_time", &rows_schema, [](const Multiarray& rows, std::span<uint32_t> keys) {
                                  std::ranges::transform(rows[t], keys.begin(),
                                                         [](int64_t time_us) { return time_us / 1000; });
                                }});
    return functions;
  }();
  return catalog;
}

}  // namespace braid::test
