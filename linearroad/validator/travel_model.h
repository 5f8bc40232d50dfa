#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <functional>
#include <vector>

#include "linearroad/validator/answer.h"
#include "proto/multiarray.h"

namespace braid::lr::validator {

// Travel times. All requests are added first, so that only the segments that some trip crosses are kept.
class TravelModel {
 public:
  void add_requests(const Multiarray& events);
  void add_history(const Multiarray& history);
  void emit_answers(const std::function<void(const Answer&)>& consume) const;

  // Only sums are kept, so a repeated key requires a second pass to check that its rows are equal.
  bool has_repeats() const { return !repeats_.empty(); }
  // Throws if rows with the same key differ.
  void verify_repeats(const Multiarray& history) const;

 private:
  static constexpr int minutes_per_day = 1440;

  struct Request {
    int32_t time;
    uint32_t qid;
    uint16_t xway;
    uint16_t minute_of_week;
    uint8_t first_seg;
    uint8_t end_seg;

    int get_dir() const { return first_seg <= end_seg ? 0 : 1; }
    int get_step() const { return get_dir() == 0 ? 1 : -1; }
  };
  // One minute of one weekday, over the ten weeks.
  struct Sums {
    uint64_t weeks_seen : 10 = 0;  // a bit for each
    uint64_t rows : 4 = 0;
    uint64_t lav : 11 = 0;
    uint64_t cars : 20 = 0;
  };
  using Values = std::tuple<int8_t, uint16_t, int64_t>;

  Sums get_sums(const Request& request, int seg, int minute_of_week) const;

  std::vector<Request> requests_;
  absl::flat_hash_set<uint64_t> requested_segments_;
  absl::flat_hash_map<uint64_t, std::vector<Sums>> weekdays_;  // of a segment, minute by minute
  absl::flat_hash_map<uint64_t, Values> repeats_;
};

}  // namespace braid::lr::validator
