#pragma once

#include "runtime/dataflow/role.h"

namespace braid::test {

// Returns the real query role over an in-memory toll history shard or small table, with delayed responses; or, for a
// shard node, an idle stub.
std::unique_ptr<Role> make_database_role(const RoleContext& context);

}  // namespace braid::test
