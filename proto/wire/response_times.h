#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace braid {

struct ResponseSummary {
  // The percentiles become the higher of the two, which bounds the exact ones.
  ResponseSummary& operator+=(const ResponseSummary& other);

  uint64_t rows = 0;
  uint64_t late = 0;  // rows that missed the deadline
  int64_t p50_ms = 0;
  int64_t p99_ms = 0;
  int64_t max_ms = 0;
};

// By minute of event time, counted from 0 or from 1970. The number of keys is bounded; see minute_buckets.h.
using ResponseByMinute = std::map<int64_t, ResponseSummary>;

// The response times of one output. Counts and maxima are exact; percentiles are exact up to 255 ms, and rounded up
// by less than 1% beyond, which bounds the memory that a minute takes.
class ResponseTimes {
 public:
  // `deadline_ms` is 0 if there is no deadline.
  explicit ResponseTimes(int64_t deadline_ms) : deadline_ms_(deadline_ms) {}

  void add(int64_t minute, int64_t response_ms, uint64_t row_count);
  ResponseSummary total() const { return total_.summarize(); }
  ResponseByMinute by_minute() const;
  void persist(auto& state) { state(total_, minutes_); }

 private:
  struct Histogram {
    void add(int64_t response_ms, uint64_t row_count, bool late);
    Histogram& operator+=(const Histogram& other);
    ResponseSummary summarize() const;
    void persist(auto& state) { state(exact, rows_by_bound_ms); }

    ResponseSummary exact;
    std::map<int64_t, uint64_t> rows_by_bound_ms;
  };

  int64_t deadline_ms_;
  Histogram total_;
  std::map<int64_t, Histogram> minutes_;
};

// The text of minutes.csv, which a run, a validation and a rating all write.
std::string format_minutes_csv(const std::map<std::string, ResponseByMinute>& outputs);

}  // namespace braid
