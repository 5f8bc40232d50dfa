#include "dbnode/store/source.h"

#include <sys/stat.h>

#include <ctime>
#include <format>

#include "proto/error.h"
#include "runtime/connectors/file/open_rows.h"
#include "runtime/formats/input_file.h"
#include "runtime/os/provenance.h"
#include "runtime/storage/checksum.h"

namespace braid {
namespace {

bool is_generated(const StoredHistory& history) { return history.source.starts_with("generate:"); }

std::string format_file_digest(const FileDigest& file) {
  return std::format("{} bytes, xxh3 {}", file.bytes, file.xxh3);
}

// Every write updates a file's ctime. That clock is coarse, so a recently changed file could change again within the
// same tick; such a file gets an empty stamp.
std::string get_file_stamp(const std::string& path) {
  constexpr time_t min_age_seconds = 3;
  struct stat file{};
  if (stat(path.c_str(), &file) != 0 || std::time(nullptr) < file.st_ctim.tv_sec + min_age_seconds) return "";
  return std::format("{}:{}:{}:{}:{}.{:09}", get_host_name(), file.st_dev, file.st_ino, file.st_size,
                     file.st_ctim.tv_sec, file.st_ctim.tv_nsec);
}

std::string get_file_fingerprint(const StoredHistory& history, const std::vector<Manifest>& known) {
  for (const Manifest& manifest : known) {
    for (const StoredHistory& stored : manifest.histories) {
      if (!stored.source_stamp.empty() && stored.source_stamp == history.source_stamp) return stored.contents;
    }
  }
  InputFile file(history.source);
  while (const size_t bytes = file.peek().size()) file.consume(bytes);
  return format_file_digest(file.digest());
}

// The generator's arguments determine the rows. The first batch is hashed too, to detect a changed generator.
std::string get_generator_fingerprint(const StoredHistory& history, const Schema& schema) {
  Checksum checksum;
  if (const std::optional<Multiarray> rows = open_rows(history.source, schema)->next()) {
    checksum.add(rows->pack().text());
  }
  return std::format("{} of version {}, beginning with xxh3 {}", history.source, version, checksum.hex());
}

}  // namespace

void identify_source(StoredHistory& history, const Schema& schema, const std::vector<Manifest>& known) {
  if (is_generated(history)) {
    history.contents = get_generator_fingerprint(history, schema);
  } else {
    history.source_stamp = get_file_stamp(history.source);
    history.contents = get_file_fingerprint(history, known);
  }
}

void verify_unchanged(const StoredHistory& history, const RowSource& rows) {
  if (!is_generated(history) && format_file_digest(rows.digests().at(0)) != history.contents) {
    throw Error("{} changed while it was being loaded; run again when the file is complete", history.source);
  }
}

}  // namespace braid
