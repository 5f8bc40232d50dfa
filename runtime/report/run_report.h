#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "proto/plan/plan.h"
#include "proto/wire/node_metrics.h"

// The parts of report.json that do not depend on which engine produced the output.
namespace braid {

constexpr int report_format = 1;

nlohmann::json make_output_json(const WriterPlan& writer, const OutputMetrics& output);
nlohmann::json make_digests_json(const std::vector<FileDigest>& files);

}  // namespace braid
