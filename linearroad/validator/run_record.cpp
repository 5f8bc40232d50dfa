#include "linearroad/validator/run_record.h"

#include <fstream>
#include <nlohmann/json.hpp>

#include "proto/error.h"
#include "proto/wire/json_codec.h"
#include "runtime/report/run_report.h"

namespace braid::lr::validator {
namespace {

using nlohmann::json;

RunRecord::Output read_output(const std::filesystem::path& directory, const std::string& name, const json& from) {
  RunRecord::Output output{.file = directory / from.at("file").get<std::string>()};
  for (const Query query : all_queries) {
    if (output_names[query] == name) output.query = query;
  }
  for (const json& minute : from.at("unstored")) {
    output.unstored[minute.at("minute")] = {minute.at("rows"),
                                            std::stoull(minute.at("digest").get<std::string>(), {}, 16)};
  }
  for (const json& minute : from.at("minutes")) {
    output.responses[minute.at("minute")] = {minute.at("rows"), minute.at("late"), minute.at("p50_ms"),
                                             minute.at("p99_ms"), minute.at("max_ms")};
  }
  return output;
}

}  // namespace

std::optional<RunRecord> RunRecord::find(const std::filesystem::path& directory) {
  const std::filesystem::path path = directory / "report.json";
  if (!std::filesystem::is_regular_file(path)) return std::nullopt;
  try {
    const json report = read_json_file(path);
    // Another engine may have a file of that name too.
    if (!(report.contains("plan") || report.contains("driver")) || !report.contains("outputs")) return std::nullopt;
    if (report.at("format") != report_format) {
      throw Error("format is {}; expected {}", format_json_compact(report.at("format")), report_format);
    }
    RunRecord run{.directory = directory,
                  .status = report.at("status"),
                  .multiplication = {report.at("multiply"), report.at("strides")},
                  .pace_from = report.at("pace") > 0 ? report.at("pace_from").get<int64_t>() : 0,
                  .fast_forward_queries = report.at("fast_forward_queries")};
    run.resumed = report.value("resumes", 0) > 0;
    if (report.contains("driver")) run.driven_layout = report.at("layout");
    for (const json& input : report.at("inputs")) run.input_checksums.push_back(input.at("xxh3"));
    for (const auto& [name, output] : report.at("outputs").items())
      run.outputs.push_back(read_output(directory, name, output));
    return run;
  } catch (const std::exception& error) {
    throw Error("cannot read the run's report {}: {}", path.string(), error.what());
  }
}

}  // namespace braid::lr::validator
