#pragma once

#include <cstddef>
#include <cstdint>

namespace braid {

constexpr uint64_t scramble(uint64_t bits) {
  bits = (bits ^ (bits >> 32)) * 0xd6e8feb86659fd93;
  bits = (bits ^ (bits >> 32)) * 0xd6e8feb86659fd93;
  return bits ^ (bits >> 32);
}

// A row's fingerprint is the sum of its columns' values, each times this weight. It is linear, so the fingerprint of a
// multiplied copy follows from the original's with one addition.
constexpr uint64_t column_weight(size_t column) { return scramble(column + 1) | 1; }

// An order-independent hash of a multiset of rows. It detects accidental changes, and is not cryptographic.
struct Digest {
  uint64_t rows = 0;
  uint64_t sum = 0;

  constexpr void add(uint64_t fingerprint) {
    ++rows;
    sum += scramble(fingerprint + 0x9e3779b97f4a7c15);
  }
  constexpr Digest& operator+=(const Digest& other) {
    rows += other.rows;
    sum += other.sum;
    return *this;
  }
  bool operator==(const Digest&) const = default;
};

}  // namespace braid
