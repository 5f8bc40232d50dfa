#pragma once

#include <string>

namespace braid {

// Returns the numeric address of the host `name`. Throws if the lookup fails.
std::string resolve_address(const std::string& name);

// Returns the local address that routes to the numeric `address`. Consults the routing table and sends nothing.
std::string get_local_address_toward(const std::string& address);

}  // namespace braid
