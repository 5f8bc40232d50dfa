#include "linearroad/datagen/row_file.h"

#include <absl/cleanup/cleanup.h>
#include <unistd.h>

#include <format>

#include "linearroad/datagen/interruption.h"
#include "proto/error.h"
#include "runtime/formats/csv/formatter.h"
#include "runtime/formats/packed/packed_file.h"
#include "runtime/os/directories.h"
#include "runtime/os/output_file.h"
#include "runtime/storage/checksum.h"

namespace braid::lr {

namespace fs = std::filesystem;

std::string_view get_extension(FileFormat format) { return format == FileFormat::csv ? ".csv" : ".packed"; }

WrittenFile write_rows(RowSource& source, const Schema& schema, FileFormat format, const fs::path& path) {
  const fs::path partial = std::format("{}.{}.partial", path.string(), getpid());
  OutputFile file(partial);
  const absl::Cleanup discard = [&] { unlink(partial.c_str()); };

  WrittenFile written{.digest = {.path = path}};
  Checksum checksum;
  const auto write_bytes = [&](std::string_view bytes) {
    file.write(bytes);
    checksum.add(bytes);
    written.digest.bytes += bytes.size();
  };
  CsvFormatter formatter;
  if (format == FileFormat::packed) write_bytes(encode_packed_header(schema));
  while (const auto rows = source.next()) {
    throw_if_interrupted();
    if (rows->empty()) continue;
    written.rows += rows->size();
    format == FileFormat::packed ? write_bytes(encode_packed_block(*rows)) : write_bytes(formatter.format(*rows));
  }
  if (format == FileFormat::packed) write_bytes(encode_packed_trailer());

  file.close();
  fs::rename(partial, path);
  written.digest.xxh3 = checksum.hex();
  return written;
}

void check_overwrite(const fs::path& path, bool force) {
  const fs::file_status status = fs::symlink_status(path);
  if (!fs::exists(status)) return;
  if (!fs::is_regular_file(status)) throw UsageError("{} is not a regular file; choose another --out", path.string());
  if (!force) throw UsageError("{} exists; choose another --out, or replace it with --force", path.string());
}

void claim_directory(const fs::path& path) {
  if (!create_directory_tree(path) && !fs::is_empty(path))
    throw UsageError("{} is not empty; choose another --out", path.string());
}

}  // namespace braid::lr
