#pragma once

#include <optional>
#include <string>

#include "proto/catalog.h"
#include "proto/wire/control.h"

namespace braid {

// Formats the event time from which a failed live run needs its input again: the start of the oldest window that some
// output lacks, or the output's watermark if no aggregate feeds it. Returns nullopt if some output has no watermark.
std::optional<std::string> format_resend_time(const Plan& plan, const Catalog& catalog,
                                              const control::Overview& overview);

}  // namespace braid
