#pragma once

#include "linearroad/rate/rate.h"

namespace braid::lr {

// What a trial reads, before it is multiplied.
struct TrialInput {
  Scenario scenario;
  std::string path;
  std::string history;  // empty for none
  std::string segment_history;
  Strides strides;
};

// Generates the scenario's traffic from `first_minute` on, into a packed file. The histories need no files.
TrialInput make_trial_input(const RateOptions& options, const Scenario& scenario, int32_t first_minute,
                            const std::filesystem::path& path);

}  // namespace braid::lr
