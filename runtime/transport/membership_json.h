#pragma once

#include <nlohmann/json.hpp>

#include "runtime/transport/membership.h"

namespace braid {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Network, first_port, last_port, encrypt, heartbeat_timeout_ms)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Member, name, public_key, endpoint)

}  // namespace braid
