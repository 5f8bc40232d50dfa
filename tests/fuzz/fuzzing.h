#pragma once

#include <sys/mman.h>

#include <cstdlib>
#include <format>
#include <string>
#include <string_view>

#include "linearroad/schemas/schemas.h"
#include "proto/declarations.h"
#include "proto/row_source.h"
#include "runtime/formats/csv/formatter.h"
#include "runtime/formats/input_file.h"
#include "runtime/os/file_descriptor.h"
#include "runtime/os/output_file.h"

// A finding is a crash, a hang, a sanitizer's report, a broken `require`, or any exception but an Error.
namespace braid::test {

inline void require(bool condition) {
  if (!condition) std::abort();
}

// The path of a file in memory, which has these contents until the next call.
inline std::string write_memory_file(std::string_view contents) {
  static const FileDescriptor file(memfd_create("fuzzed", 0), "make a file in memory");
  std::string path = std::format("/proc/self/fd/{}", file.get());
  OutputFile(path).write(contents);
  return path;
}

// Returns `contents` in blocks of `block_bytes`, each separately allocated, so that a sanitizer detects an overread.
inline std::unique_ptr<InputFile> make_block_input(std::string contents, size_t block_bytes = SIZE_MAX) {
  auto next_block = [contents = std::move(contents), block_bytes, offset = size_t{0},
                     block = std::vector<char>()]() mutable {
    const std::string_view next = std::string_view(contents).substr(offset, block_bytes);
    offset += next.size();
    block = std::vector(next.begin(), next.end());
    return std::string_view(block.data(), block.size());
  };
  return std::make_unique<InputFile>("fuzzed", next_block);
}

// Linear Road's events if `selector` is even, and else a declared schema with every kind of column.
inline const Schema& select_schema(uint8_t selector) {
  static const Schema declared = make_schema({"trades",
                                              {{"time", {Meaning::timestamp}},
                                               {"symbol", {Meaning::text}},
                                               {"price", {Meaning::decimal, 2}},
                                               {"weight", {Meaning::real}},
                                               {"note", {.meaning = Meaning::text, .optional = true}},
                                               {"size", {.optional = true}}},
                                              "time"});
  return selector % 2 == 0 ? lr::events::schema() : declared;
}

// All the rows of a source, as CSV.
inline std::string read_as_csv(RowSource& source) {
  std::string text;
  while (const std::optional<Multiarray> rows = source.next()) text += CsvFormatter().format(*rows);
  return text;
}

}  // namespace braid::test
