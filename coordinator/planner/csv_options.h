#pragma once

#include "coordinator/config/config_node.h"
#include "proto/plan/csv_options.h"

namespace braid {

// Reads and checks the CSV keys of a read `stage`.
CsvOptions read_csv_options(const ConfigNode& stage, const Schema& schema);

}  // namespace braid
