#pragma once

#include <string>
#include <vector>

#include "runtime/connectors/live/live_source.h"

namespace braid {

// Returns the feed of the live connector that `inputs` name, or an empty function if all of them are files.
LiveSource::Feed find_live_feed(const std::vector<std::string>& inputs);

}  // namespace braid
