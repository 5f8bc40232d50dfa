#pragma once

#include "linearroad/validator/options.h"
#include "linearroad/validator/verdict.h"

namespace braid::lr::validator {

// Validates answers against their input. Faults are returned in the verdict. Throws only if validation is impossible,
// as for invalid input or lines that do not match their layout.
Verdict validate(const Options& options);

// `braid lr validate`: prints the verdict, and writes it to the files in `options`. Returns whether the answers passed.
bool validate_and_report(const Options& options, const std::vector<std::string>& command);

}  // namespace braid::lr::validator
