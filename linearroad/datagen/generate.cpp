#include "linearroad/datagen/generate.h"

#include <array>
#include <future>
#include <nlohmann/json.hpp>
#include <print>

#include "linearroad/datagen/resources.h"
#include "linearroad/datagen/size_estimate.h"
#include "linearroad/generator/generator.h"
#include "proto/error.h"
#include "proto/wire/json_codec.h"
#include "runtime/connectors/file/open_rows.h"
#include "runtime/os/directories.h"
#include "runtime/os/output_file.h"
#include "runtime/os/provenance.h"
#include "runtime/text/text_format.h"

namespace braid::lr {
namespace {

namespace fs = std::filesystem;

constexpr int manifest_version = 1;
constexpr const char* manifest_name = "manifest.json";

struct PlannedFile {
  std::string stem;
  Extent extent;
  SizeEstimate estimate;
};

std::vector<PlannedFile> plan_files(const GenerateOptions& options) {
  const Scenario& scenario = options.scenario;
  return {
      {"input", Extent::full, estimate_traffic_size(scenario)},
      {"history", options.history, estimate_toll_history_size(scenario, options.history)},
      {"segment-history", options.segment_history, estimate_segment_history_size(scenario, options.segment_history)}};
}

fs::path get_path(const PlannedFile& file, FileFormat format, const fs::path& directory) {
  return (directory / file.stem).replace_extension(get_extension(format));
}

// Includes files of an earlier data set that would not be overwritten, since they could be mistaken for part of this
// one.
std::vector<fs::path> find_existing_files(const GenerateOptions& options) {
  std::vector<fs::path> paths;
  for (const PlannedFile& file : plan_files(options)) {
    for (const FileFormat format : {FileFormat::csv, FileFormat::packed}) {
      paths.push_back(get_path(file, format, options.out));
    }
  }
  paths.push_back(options.out / manifest_name);
  for (const fs::path& path : paths) check_overwrite(path, options.force);
  std::erase_if(paths, [](const fs::path& path) { return !fs::exists(path); });
  return paths;
}

void prepare_directory(const GenerateOptions& options, const std::vector<PlannedFile>& files) {
  const std::vector<fs::path> existing = find_existing_files(options);
  uint64_t bytes = 0;
  for (const PlannedFile& file : files) {
    bytes += file.estimate.get_bytes(options.format);
    std::println(stderr, "{}: about {}", get_path(file, options.format, options.out).string(),
                 format_byte_size(file.estimate.get_bytes(options.format)));
  }
  for (const fs::path& path : existing) bytes -= std::min<uint64_t>(bytes, fs::file_size(path));
  require_disk_space(options.out, bytes, "try --format packed, or asked or none for --history and --segment-history");
  for (const fs::path& path : existing) fs::remove(path);
  create_directory_tree(options.out);
}

WrittenFile write_file(const GenerateOptions& options, const PlannedFile& file) {
  const Schema& schema = *file.estimate.schema;
  const auto source = open_rows(GeneratorArguments{options.scenario, file.extent}.to_path(), schema);
  return write_rows(*source, schema, options.format, get_path(file, options.format, options.out));
}

void print_written_file(const WrittenFile& file) {
  std::println(stderr, "wrote {}: {} rows, {}", file.digest.path, format_thousands(file.rows),
               format_byte_size(file.digest.bytes));
}

}  // namespace

void generate_files(const GenerateOptions& options) {
  options.scenario.verify();
  std::vector<PlannedFile> files = plan_files(options);
  std::erase_if(files, [](const PlannedFile& file) { return file.extent == Extent::none; });
  prepare_directory(options, files);

  nlohmann::ordered_json manifest{{"manifest_version", manifest_version},
                                  {"version", version},
                                  {"commit", commit},
                                  {"generator_version", generator_version},
                                  {"xways", options.scenario.roads / 2.0},
                                  {"minutes", options.scenario.minutes},
                                  {"seed", options.scenario.seed},
                                  {"history", get_name(options.history)},
                                  {"segment_history", get_name(options.segment_history)}};
  std::vector<std::future<WrittenFile>> writers;
  writers.reserve(files.size());
  for (const PlannedFile& file : files) writers.push_back(std::async(std::launch::async, write_file, options, file));
  for (std::future<WrittenFile>& writer : writers) {
    const WrittenFile file = writer.get();
    print_written_file(file);
    manifest["files"][fs::path(file.digest.path).filename()] = {
        {"rows", file.rows}, {"bytes", file.digest.bytes}, {"xxh3", file.digest.xxh3}};
  }
  replace_file(options.out / manifest_name, format_json(manifest));
}

void pack_file(const PackOptions& options) {
  if (options.out == "-") throw UsageError("--out is \"-\"; expected a file name");
  check_overwrite(options.out, options.force);
  if (options.inputs.size() > 1 && !options.schema->time_column) {
    throw UsageError("{} has no time column to merge {} files by; concatenate them with cat, and pack \"-\"",
                     options.schema->name, options.inputs.size());
  }
  const auto source = open_rows(options.inputs, *options.schema, {.parse_threads = get_allowed_cpu_count()});
  print_written_file(write_rows(*source, *options.schema, FileFormat::packed, options.out));
}

}  // namespace braid::lr
