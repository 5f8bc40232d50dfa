#pragma once

#include "linearroad/validator/minute_digests.h"

namespace braid::lr::validator {

// The second pass over the expected and actual answers: lists the faults of the minutes whose digests differ, as many
// minutes at a time as fit in `budget_bytes`. Skips the minutes already in `unlisted_minutes`.
void list_faults(const Workload& workload, const std::vector<AnswerFile>& files, const ExpectedTally& expected,
                 const ActualTally& actual, uint64_t budget_bytes, Verdict& verdict);

Digest get_minute_digest(const MinuteDigests& digests, int64_t minute);

}  // namespace braid::lr::validator
