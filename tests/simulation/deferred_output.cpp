#include "tests/simulation/deferred_output.h"

#include <algorithm>

#include "runtime/plugins/plugin_guard.h"

namespace braid::test {
namespace {

// Throws if any other method is called while output is pending.
class DeferringMapper : public Mapper {
 public:
  DeferringMapper(const MapFunction& function, Counters& counters, size_t part_row_count)
      : mapper_(function.make(counters)), part_row_count_(part_row_count) {
    for (const MapFunction::Output& output : function.outputs) pending_rows_.emplace_back(*output.schema);
  }

  void rows(const Multiarray& input, std::span<Multiarray> /*outputs*/) override {
    get_idle_mapper().rows(input, pending_rows_);
  }
  void advance(int64_t time, std::span<Multiarray> /*outputs*/) override {
    get_idle_mapper().advance(time, pending_rows_);
  }
  void finish(std::span<Multiarray> /*outputs*/) override { get_idle_mapper().finish(pending_rows_); }

  bool has_pending_output() const override { return !std::ranges::all_of(pending_rows_, &Multiarray::empty); }
  void emit_pending_output(std::span<Multiarray> outputs) override {
    for (size_t i = 0; i < outputs.size(); ++i) {
      Multiarray& rows = pending_rows_[i];
      const size_t count = std::min(part_row_count_, rows.size());
      outputs[i].append(rows, 0, count);
      rows = rows.slice(count, rows.size() - count);
    }
  }

  void save(StateWriter& state) override { get_idle_mapper().save(state); }
  void restore(StateReader& state) override { get_idle_mapper().restore(state); }
  size_t pieces() const override { return get_idle_mapper().pieces(); }
  void save_piece(size_t piece, StateWriter& state) override { get_idle_mapper().save_piece(piece, state); }
  void restore_piece(size_t piece, StateReader& state) override { get_idle_mapper().restore_piece(piece, state); }

 private:
  Mapper& get_idle_mapper() const {
    if (has_pending_output()) throw Error("a mapper was called while it had pending output");
    return *mapper_;
  }

  std::unique_ptr<Mapper> mapper_;
  size_t part_row_count_;
  std::vector<Multiarray> pending_rows_;
};

}  // namespace

Catalog defer_map_output(const Catalog& catalog, size_t part_row_count) {
  Catalog deferring = catalog;
  deferring.maps = Shelf<MapFunction>(catalog.maps.kind());
  for (const auto& [name, original] : catalog.maps.items()) {
    MapFunction function = original;
    function.make = [original, part_row_count](Counters& counters) {
      return std::make_unique<DeferringMapper>(original, counters, part_row_count);
    };
    deferring.maps.add(name, function);
  }
  guard_functions("deferring", {}, deferring);
  return deferring;
}

}  // namespace braid::test
