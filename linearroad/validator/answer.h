#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace braid::lr::validator {

// An answer's type, as its first field gives it.
enum Query : uint8_t { toll_query, accident_query, balance_query, expenditure_query, travel_query };
constexpr std::array all_queries{toll_query, accident_query, balance_query, expenditure_query, travel_query};

template <class T>
using ByQuery = std::array<T, all_queries.size()>;

// The base names of Braid's answer files.
constexpr ByQuery<std::string_view> output_names{"tolls", "accidents", "balances", "expenditures", "travel-times"};
constexpr ByQuery<int64_t> deadlines_ms{5'000, 5'000, 5'000, 10'000, 30'000};

// The inputs of a toll calculation.
struct Conditions {
  int64_t cars = 0;  // in the minute before
  int8_t lav = -1;
  // The mean speeds of the previous five minutes, latest first, for display; NaN for a minute without visits.
  std::array<float, 5> speeds{};
};

// An expected answer.
struct Answer {
  Query query;
  // True for a daily expenditure request that has no history row, and so needs no answer.
  bool unmatched = false;
  int32_t time = 0;
  uint32_t id = 0;                  // VID or QID
  std::array<int64_t, 2> values{};  // Lav and Toll; Seg; Bal; Bal; Seconds and Toll

  // The answer's origin, for diagnostics. Which members are set depends on `query`.
  uint32_t vid = 0;
  uint16_t xway = 0;
  uint8_t dir = 0;
  uint8_t seg = 0;
  std::optional<uint8_t> accident_seg;
  Conditions conditions;
};

// A change of a vehicle's balance.
struct Charge {
  uint32_t vid;
  int32_t time;
  int64_t balance_before;
  int64_t balance_after;
};

// Formats `answer` in Braid's own layout, with Emit equal to Time.
std::string format_answer(const Answer& answer);

}  // namespace braid::lr::validator
