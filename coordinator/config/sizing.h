#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

// The values of settings that are `auto`.
namespace braid {

struct Sizing {
  uint32_t parse_threads;
  uint32_t splitters;
  uint32_t workers;
};

// `cpus` is the total over all hosts. Multiplying rows costs the reader far less than parsing, which frees a small
// machine's second CPU for a worker.
constexpr Sizing compute_sizing(uint32_t cpus, uint32_t reader_cpus, bool multiplied) {
  return {.parse_threads = std::clamp(reader_cpus / 4, 1U, 8U),
          .splitters = std::max(cpus / 8, 1U),
          .workers = std::max(cpus / 2, multiplied && cpus > 1 ? 2U : 1U)};
}

// Each batch wakes every node, so large batches cost less. Paced batches are smaller, so that the batches of one second
// are pipelined through the stages.
constexpr uint32_t get_max_batch_rows(size_t row_bytes, bool paced) {
  constexpr size_t batch_bytes = 4 << 20;
  return std::min<size_t>(batch_bytes / row_bytes, paced ? 1 << 17 : 1 << 18);
}

// From this many producers, a merge or zip has two layers.
constexpr size_t min_two_layer_producers = 9;

// `width` is the number of links that share the busier of the link's two nodes.
constexpr uint64_t compute_credit_bytes(size_t width) {
  constexpr uint64_t mebibyte = 1 << 20;
  return std::clamp(16 * mebibyte / width, mebibyte, 8 * mebibyte);
}

}  // namespace braid
