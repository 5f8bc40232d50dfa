#pragma once

#include "runtime/dataflow/role.h"

namespace braid {

// Implements a node's `main`: `EXECUTABLE NAME COORDINATOR_ADDRESS`, or `EXECUTABLE --replay RECORDING [DIRECTORY]`.
// Logs to standard error, and returns the exit status.
int node_main(int argc, char** argv, const RoleFactory& make_role);

}  // namespace braid
