#pragma once

#include <filesystem>

#include "runtime/dataflow/role.h"

namespace braid {

// Runs the recorded node alone, with no sockets and no backpressure. The rows for each consumer go to CONSUMER.csv in
// `output_directory` or, if that is empty, to standard output, prefixed with the consumer's name. For a query node,
// this process also opens the shard.
void replay(const std::filesystem::path& recording, const std::filesystem::path& output_directory,
            const RoleFactory& make_role);

}  // namespace braid
