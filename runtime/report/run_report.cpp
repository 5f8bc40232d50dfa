#include "runtime/report/run_report.h"

#include <format>
#include <nlohmann/json.hpp>

namespace braid {

using nlohmann::json;

json make_output_json(const WriterPlan& writer, const OutputMetrics& output) {
  json minutes = json::array();
  for (const auto& [minute, times] : output.by_minute) {
    minutes.push_back({{"minute", minute},
                       {"rows", times.rows},
                       {"late", times.late},
                       {"p50_ms", times.p50_ms},
                       {"p99_ms", times.p99_ms},
                       {"max_ms", times.max_ms}});
  }
  json unstored = json::array();
  for (const auto& [minute, digest] : output.unstored) {
    unstored.push_back({{"minute", minute}, {"rows", digest.rows}, {"digest", std::format("{:016x}", digest.sum)}});
  }
  const ResponseSummary& times = output.response;
  return {{"file", writer.file},
          {"rows", output.rows},
          {"late", times.late},
          {"deadline_ms", writer.deadline_ms},
          {"response_ms", {{"p50", times.p50_ms}, {"p99", times.p99_ms}, {"max", times.max_ms}}},
          {"minutes", minutes},
          {"unstored", unstored}};
}

json make_digests_json(const std::vector<FileDigest>& files) {
  json list = json::array();
  for (const FileDigest& file : files)
    list.push_back({{"path", file.path}, {"bytes", file.bytes}, {"xxh3", file.xxh3}});
  return list;
}

}  // namespace braid
