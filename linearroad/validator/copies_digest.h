#pragma once

#include <span>

#include "proto/digest.h"

namespace braid::lr::validator {

// The digest of `copies` copies of each row, where each copy's fingerprint is `step` more than the one before.
Digest compute_copies_digest(std::span<const uint64_t> fingerprints, uint64_t step, uint32_t copies);

}  // namespace braid::lr::validator
