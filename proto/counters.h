#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace braid {

// A node's named counts, such as `unmatched_requests`. The run's summary adds them up over all nodes.
// Look a name up once a batch, not once a row.
using Counters = std::map<std::string, uint64_t>;

}  // namespace braid
