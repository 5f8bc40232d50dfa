#include "linearroad/validator/copies_digest.h"

#include <future>
#include <vector>

#include "runtime/os/provenance.h"

// Highway compiles this file once for each instruction set, and the compiler vectorises the loop for each.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "linearroad/validator/copies_digest.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace braid::lr::validator::HWY_NAMESPACE {

Digest digest_copy_range(std::span<const uint64_t> fingerprints, uint64_t step, uint64_t first, uint64_t end) {
  Digest digest;
  for (uint64_t copy = first; copy < end; ++copy) {
    for (const uint64_t original : fingerprints) digest.add(original + copy * step);
  }
  return digest;
}

}  // namespace braid::lr::validator::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace braid::lr::validator {

HWY_EXPORT(digest_copy_range);

Digest compute_copies_digest(std::span<const uint64_t> fingerprints, uint64_t step, uint32_t copies) {
  constexpr uint64_t min_parallel_rows = 1 << 21;
  const uint64_t shares = fingerprints.size() * copies < min_parallel_rows ? 1 : get_allowed_cpu_count();
  const auto digest_share = [=](uint64_t share) {
    return HWY_DYNAMIC_DISPATCH(digest_copy_range)(fingerprints, step, copies * share / shares,
                                                   copies * (share + 1) / shares);
  };
  std::vector<std::future<Digest>> others;
  for (uint64_t share = 1; share < shares; ++share)
    others.push_back(std::async(std::launch::async, digest_share, share));
  Digest digest = digest_share(0);
  for (std::future<Digest>& other : others) digest += other.get();
  return digest;
}

}  // namespace braid::lr::validator
#endif
