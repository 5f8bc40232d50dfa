#pragma once

#include <string>

#include "linearroad/schemas/schemas.h"
#include "runtime/connectors/file/open_rows.h"
#include "runtime/formats/csv/formatter.h"
#include "runtime/formats/input_file.h"
#include "tests/support/files.h"

namespace braid::test {

inline std::string read_as_csv(RowSource& source) {
  std::string text;
  CsvFormatter formatter;
  while (const std::optional<Multiarray> rows = source.next()) text += formatter.format(*rows);
  return text;
}

// Returns `contents` in blocks of `block_bytes`.
inline std::unique_ptr<InputFile> make_block_input(std::string contents, size_t block_bytes) {
  return std::make_unique<InputFile>("in", [contents = std::move(contents), block_bytes, offset = size_t{0}]() mutable {
    const std::string_view block = std::string_view(contents).substr(offset, block_bytes);
    offset += block.size();
    return block;
  });
}

// The rows of a file with these contents as clean text, or else the error, with the file called `in`.
inline std::string parse_and_format(std::string_view contents, const Schema& schema = lr::events::schema(),
                                    ReadOptions options = {}) {
  const ScratchDirectory directory;
  try {
    return read_as_csv(*open_rows(directory.write("in", contents), schema, std::move(options)));
  } catch (const std::exception& error) {
    std::string message = error.what();
    return message.erase(message.find(directory.path()), directory.path().string().size() + 1);
  }
}

}  // namespace braid::test
