#pragma once

#include <cstdint>

#include "proto/digest.h"

namespace braid::lr {

// Random integers that are the same on every machine, which the standard library's distributions are not.
// Draw once in a statement: compilers differ in the order in which they evaluate operands.
class Random {
 public:
  explicit constexpr Random(uint64_t seed) : state_(seed) {}

  // Returns an independent sequence for each `key`, without advancing this one.
  constexpr Random derive_sequence(uint64_t key) const { return Random(scramble(scramble(state_ + step) + key)); }

  constexpr uint64_t draw_bits() { return scramble(state_ += step); }
  constexpr uint32_t draw_below(uint32_t bound) { return ((draw_bits() >> 32) * bound) >> 32; }
  constexpr int draw_between(int min, int max) { return min + static_cast<int>(draw_below(max - min + 1)); }
  constexpr bool draw_chance(uint32_t chance) { return draw_below(100) < chance; }

  // Approximately normal: the standard deviation of the sum of twelve uniform draws equals the width of their range.
  constexpr int draw_normal(int mean, int deviation) {
    constexpr int unit = 1000;
    int sum = 0;
    for (int draw = 0; draw < 12; ++draw) sum += draw_between(-unit / 2, unit / 2);
    return (mean * unit + sum * deviation) / unit;
  }

 private:
  static constexpr uint64_t step = 0x9e3779b97f4a7c15;

  uint64_t state_;
};

}  // namespace braid::lr
