#include "tests/support/random_traffic.h"

#include <algorithm>
#include <array>
#include <random>

#include "linearroad/schemas/schemas.h"

namespace braid::test {
namespace {

class RandomSource {
 public:
  explicit RandomSource(uint64_t seed) : engine_(seed) {}

  int64_t next_in_range(int64_t min, int64_t max) { return min + static_cast<int64_t>(engine_() % (max - min + 1)); }
  bool is_one_in(int64_t n) { return next_in_range(1, n) == 1; }
  int64_t pick_value(std::initializer_list<int64_t> values) { return values.begin()[engine_() % values.size()]; }

 private:
  std::mt19937_64 engine_;
};

struct Car {
  int64_t vid, xway, dir, seg, lane, pos, next_report;
  bool parked;
};

void append(Multiarray& rows, std::initializer_list<int64_t> values) {
  rows.resize(rows.size() + 1);
  size_t column = 0;
  for (const int64_t value : values) rows.set(column++, rows.size() - 1, value);
}

}  // namespace

RandomTraffic::RandomTraffic(uint64_t seed) : events(lr::events::schema()), history(lr::toll_history::schema()) {
  RandomSource random(seed);
  const int64_t first_xway = random.pick_value({0, 0, 7, 65'533});
  const int64_t xway_count = random.next_in_range(1, 3);
  const int64_t first_seg = random.pick_value({-1, 40, 97});
  const int64_t direction_count = random.next_in_range(1, 2);
  const int64_t vid_step = random.pick_value({1, 1, 65'536, 3'000'017});
  const int64_t parking_odds = random.pick_value({6, 40, 1000});
  const auto start_trip = [&](Car& car) {
    car.xway = first_xway + random.next_in_range(0, xway_count - 1);
    car.dir = random.next_in_range(2 - direction_count, 1);
    car.seg = first_seg + random.next_in_range(0, 1);
  };

  int64_t time = random.pick_value({0, 59, 2'147'400'000});
  std::vector<Car> cars(random.pick_value({5, 150, 150}) * xway_count * direction_count);
  for (size_t i = 0; i < cars.size(); ++i) {
    cars[i] = {.vid = static_cast<int64_t>(i) * vid_step, .next_report = time + random.next_in_range(0, 29)};
    start_trip(cars[i]);
    append(history, {cars[i].vid, 1, cars[i].xway, random.pick_value({0, 17, -3, INT64_MAX})});
  }

  int64_t qid = random.pick_value({0, 4'294'000'000});
  for (int64_t seconds = random.next_in_range(1, 500); seconds > 0; --seconds, ++time) {
    if (random.is_one_in(300)) time += random.pick_value({31, 60, 61, 200, 359, 360, 1024 - 30});
    for (Car& car : cars) {
      while (car.next_report <= time) {
        car.next_report = time + (random.is_one_in(10) ? random.pick_value({0, 1, 7, 29, 31, 60, 61}) : 30);
        car.parked = car.parked ? !random.is_one_in(8) : random.is_one_in(parking_odds);
        if (!car.parked) {
          if (random.is_one_in(30)) start_trip(car);
          car.lane = random.is_one_in(8) ? random.pick_value({0, 4}) : random.next_in_range(1, 3);
          car.pos = random.pick_value({INT32_MIN, 5280});
        }
        if (random.is_one_in(car.parked ? 30 : 3)) car.seg = first_seg + random.next_in_range(0, 3);
        const int64_t speed = random.is_one_in(20) ? random.pick_value({-128, -1, 127}) : random.next_in_range(20, 58);
        append(events,
               {lr::events::position_report, time, car.vid, speed, car.xway, car.lane, car.dir, car.seg, car.pos});
        if (random.is_one_in(20)) append(events, {lr::events::balance_request, time, car.vid, 0, 0, 0, 0, 0, qid++});
        if (random.is_one_in(40))
          append(events, {lr::events::expenditure_request, time, car.vid, 0, car.xway, 0, 0, 1, qid++});
      }
    }
  }
}

}  // namespace braid::test
