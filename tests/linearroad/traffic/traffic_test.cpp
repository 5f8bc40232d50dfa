#include <gtest/gtest.h>

#include <map>
#include <random>
#include <set>

#include "linearroad/traffic/expressways.h"
#include "linearroad/validator/expected_answers.h"
#include "runtime/formats/csv/formatter.h"
#include "tests/support/cases.h"
#include "tests/support/random_traffic.h"

namespace braid::lr {
namespace {

// The worker's answers when the rows come `batch_rows` at a time.
std::string compute_worker_answers(const Multiarray& rows, size_t batch_rows) {
  Counters counters;
  Expressways expressways(counters);
  std::vector<Multiarray> outputs;
  for (const MapFunction::Output& output : Expressways::make_function().outputs) outputs.emplace_back(*output.schema);
  for (size_t first = 0; first < rows.size(); first += batch_rows) {
    expressways.advance(rows[events::time][first], outputs);
    expressways.rows(rows.slice(first, std::min(batch_rows, rows.size() - first)), outputs);
  }
  std::string text;
  for (const Multiarray& answers : std::span(outputs).first(3)) text += CsvFormatter().format(answers);
  return text;
}

void expect_agreement(const Multiarray& rows, size_t batch_rows) {
  ASSERT_EQ(test::normalize_answers(compute_worker_answers(rows, batch_rows)),
            test::normalize_answers(validator::format_expected_answers(rows)));
}

TEST(Expressways, MatchReferenceModelOnRandomTraffic) {
  for (uint64_t seed = 1000; seed < 1200 && !HasFailure(); ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    expect_agreement(test::RandomTraffic(seed).events, seed % 2 == 0 ? 37 : 1 << 20);
  }
}

TEST(RandomTraffic, OftenHasTollsAccidentsAndCharges) {
  std::map<char, int> seeds_with;
  for (uint64_t seed = 1000; seed < 1050; ++seed) {
    std::set<char> types;
    for (const std::string& line :
         test::normalize_answers(compute_worker_answers(test::RandomTraffic(seed).events, 1 << 20))) {
      if (!line.ends_with(",0")) types.insert(line.front());
    }
    for (const char type : types) ++seeds_with[type];
  }
  for (const char type : {'0', '1', '2'}) EXPECT_GE(seeds_with[type], 10) << "type " << type;
}

// A vehicle's time is stored in 10 bits. A vehicle that returns after they wrap must not appear to continue its trip.
TEST(Expressways, BeginNewTripAfterVehicleTimeWraps) {
  for (const int32_t other_traffic_every : {1, 59, 359, 5000}) {
    Multiarray rows(events::schema());
    const auto report = [&](int32_t time, uint32_t vid) {
      rows.push_back(uint8_t{0}, time, vid, int8_t{50}, uint16_t{0}, uint8_t{1}, uint8_t{0}, int8_t{9}, time);
    };
    for (uint32_t vid = 1; vid < 2200; ++vid) report(0, vid);
    for (int32_t time = 1; time < 2200; ++time) {
      if (time % other_traffic_every == 0) report(time, 0);
      if (time % 1024 < 40 && time > 1000) report(time, time);
    }
    expect_agreement(rows, 1 << 20);
  }
}

TEST(Lav, IsExactWhereTheDenominatorsProductOverflows128Bits) {
  // Speeds of 40 + 1/a, 40 - 1/a, 40 + 1/b, 40 - 1/b and 40 sixtieths of a mile an hour, the last plus `offset` / a.
  const uint32_t a = 4'294'967'291;
  const uint32_t b = 4'294'967'279;
  const auto lav = [&](int64_t speed, int64_t offset) {
    const int64_t scaled = speed * speed_scale;
    return compute_lav(std::vector<Visits>{
        {scaled * a + 1, a}, {scaled * a - 1, a}, {scaled * b + 1, b}, {scaled * b - 1, b}, {scaled * a + offset, a}});
  };
  EXPECT_EQ(lav(40, 0), 40);
  EXPECT_EQ(lav(40, -1), 39);
  EXPECT_EQ(lav(-40, 0), -40);
  EXPECT_EQ(lav(-40, 1), -39);
}

TEST(Accounts, MatchReferenceMapAcrossRehashAnd32BitOverflow) {
  std::mt19937_64 random(7);
  Accounts accounts;
  std::map<uint32_t, int64_t> model;
  for (int i = 0; i < 100'000; ++i) {
    const uint32_t vid = random() % 30'000 * 143'165;
    const int64_t toll = 1 + (random() >> (31 + random() % 32));
    ASSERT_EQ(accounts.get_balance(vid), model[vid]);
    accounts.charge(vid, toll);
    model[vid] += toll;
  }
}

}  // namespace
}  // namespace braid::lr
