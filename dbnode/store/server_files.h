#pragma once

#include "dbnode/store/store.h"
#include "runtime/dataflow/role.h"

namespace braid {

// A node's server has its socket in the run's socket directory, and its log beside the node's log.
inline ServerFiles get_server_files(const RoleContext& context) {
  return {context.socket_directory, context.run_directory / "logs" / (context.node.name + ".mysql.log")};
}

}  // namespace braid
