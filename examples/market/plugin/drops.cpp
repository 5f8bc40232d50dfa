// Reports each trade at 5% or more below its symbol's peak, with the volume that was traded on the way down.
// The fallen price then counts as the peak.
#include <braid/plugin.h>

#include <unordered_map>

using namespace braid;

constexpr ValueType timestamp{Meaning::timestamp}, text{Meaning::text}, cents{Meaning::decimal, 2}, integer{};

const Schema trade =
    make_schema({"market.trade", {{"time", timestamp}, {"symbol", text}, {"price", cents}, {"size", integer}}, "time"});
const Schema drop = make_schema(
    {"market.drop", {{"time", timestamp}, {"symbol", text}, {"peak", cents}, {"price", cents}, {"volume", integer}}});

constexpr Column<int64_t> trade_time{0}, trade_symbol{1}, trade_price{2}, trade_size{3};

class Drops : public Mapper {
 public:
  void rows(const Multiarray& trades, std::span<Multiarray> outputs) override {
    Multiarray& drops = outputs[0];
    for (size_t row = 0; row < trades.size(); ++row) {
      const std::string symbol(trades.text(trade_symbol.index, row));
      const int64_t price = trades[trade_price][row];
      Peak& peak = peaks_[symbol];
      peak.volume_since += trades[trade_size][row];

      const bool fell = 100 * price <= 95 * peak.price;
      if (fell) drops.push_back(trades[trade_time][row], drops.keep_text(symbol), peak.price, price, peak.volume_since);
      if (fell || price > peak.price) peak = {.price = price};
    }
  }

  // With these two, a run that is interrupted goes on from its last checkpoint.
  void save(StateWriter& state) override { state(peaks_); }
  void restore(StateReader& state) override { state(peaks_); }

 private:
  struct Peak {
    int64_t price = 0;
    int64_t volume_since = 0;
  };

  std::unordered_map<std::string, Peak> peaks_;
};

void braid_plugin(Catalog& catalog) {
  const auto make = [](Counters&) { return std::make_unique<Drops>(); };
  catalog.add(MapFunction{.name = "market.drops", .input = &trade, .outputs = {{"drops", &drop}}, .make = make});
}
