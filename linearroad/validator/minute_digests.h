#pragma once

#include <absl/container/flat_hash_set.h>

#include <map>

#include "linearroad/validator/answer_reader.h"
#include "linearroad/validator/expected_answers.h"
#include "linearroad/validator/verdict.h"

// The first pass over the expected and actual answers, which keeps only a digest of each minute.
namespace braid::lr::validator {

// By minute, counted from 0.
using MinuteDigests = std::map<int64_t, Digest>;

// The (VID, minute) pairs that have a balance request.
using BalanceRequests = absl::flat_hash_set<std::pair<uint32_t, int32_t>>;

struct ExpectedTally {
  ByQuery<MinuteDigests> digests;    // of all the copies
  uint64_t unmatched = 0;            // of the originals
  BalanceRequests balance_requests;  // under the loose rules
};

ExpectedTally tally_expected(const Workload& workload, const ValidationRules& rules);

struct ActualTally {
  ByQuery<MinuteDigests> digests;
  ByQuery<ResponseByMinute> responses;
  ByQuery<Faults> late;
  ByQuery<uint64_t> unjudged{};
  uint64_t other_lines = 0;
};

ActualTally tally_actual(const std::vector<AnswerFile>& files, const ValidationRules& rules);

// Such as `tolls.csv:12: 0,7,60,60.002,35,200`.
std::string format_location(const AnswerBatch& batch, const ActualAnswer& answer);

}  // namespace braid::lr::validator
