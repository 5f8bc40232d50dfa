#pragma once

#include <filesystem>
#include <vector>

#include "linearroad/datagen/row_file.h"
#include "linearroad/generator/scenario.h"

namespace braid::lr {

struct GenerateOptions {
  Scenario scenario;
  Extent history = Extent::full;
  Extent segment_history = Extent::full;
  FileFormat format = FileFormat::csv;
  std::filesystem::path out;
  bool force = false;
};

// `braid lr generate`: writes the input, its histories and, last, manifest.json.
void generate_files(const GenerateOptions& options);

struct PackOptions {
  std::vector<std::string> inputs;  // merged by time
  const Schema* schema = nullptr;
  std::filesystem::path out;
  bool force = false;
};

// `braid lr pack`.
void pack_file(const PackOptions& options);

}  // namespace braid::lr
