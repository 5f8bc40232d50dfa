#pragma once

#include <filesystem>
#include <string>

#include "proto/multiplication.h"
#include "proto/row_source.h"

namespace braid::lr {

enum class FileFormat : uint8_t { csv, packed };

std::string_view get_extension(FileFormat format);

struct WrittenFile {
  FileDigest digest;
  uint64_t rows = 0;
};

// Writes every row of `source` to a temporary file, then renames that to `path`, replacing any existing file.
WrittenFile write_rows(RowSource& source, const Schema& schema, FileFormat format, const std::filesystem::path& path);

// Throws if `path` exists, unless it is a regular file and `force` is set.
void check_overwrite(const std::filesystem::path& path, bool force);

// Creates the directory `path`. Throws if it exists and is not empty.
void claim_directory(const std::filesystem::path& path);

}  // namespace braid::lr
