#pragma once

#include <cstddef>
#include <cstdint>

namespace braid::lr {

// A vehicle's state on one road: its latest report, visit and quote. The size is 12 bytes, so that four vehicles and
// their ids fill a cache line. Fields that change together share a word, which is written with one store.
class Vehicle {
 public:
  static constexpr size_t max_load_percent = 70;
  static constexpr size_t spare_slots = 256;
  static constexpr int time_bits = 10;
  static constexpr int quote_bits = 25;

  bool is_empty() const { return visit_ == 0; }

  void set_report(uint32_t time, int32_t pos, uint32_t lane, uint32_t repeats) {
    pos_ = pos;
    report_ = time << 6 | repeats << 3 | lane;
  }
  // Seconds since the report. The road drops a vehicle before this can wrap.
  uint32_t get_age(uint32_t now) const { return (now - (report_ >> 6)) % (1U << time_bits); }
  int32_t get_pos() const { return pos_; }
  uint32_t get_lane() const { return report_ % 8; }
  // The number of consecutive earlier reports with the same lane and position.
  uint32_t get_repeat_count() const { return report_ / 8 % 8; }

  void begin_visit(int speed) { visit_ = speed * 8 + 1; }
  void extend_visit(int speed) { visit_ += speed * 8 + 1; }
  int get_visit_report_count() const { return visit_ & 7; }
  int get_visit_speed_sum() const { return visit_ >> 3; }

  // A quote is stored as the congestion from which its toll is computed.
  void set_segment(uint32_t seg, uint32_t quote) { segment_ = quote << 7 | seg; }
  uint32_t get_seg() const { return segment_ % 128; }
  uint32_t get_quote() const { return segment_ >> 7; }

 private:
  int32_t pos_ = 0;
  uint16_t report_ = 0;
  int16_t visit_ = 0;
  uint32_t segment_ = 0;
};

}  // namespace braid::lr
