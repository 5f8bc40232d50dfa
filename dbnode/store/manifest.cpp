#include "dbnode/store/manifest.h"

#include <algorithm>
#include <format>
#include <nlohmann/json.hpp>

#include "proto/wire/json_codec.h"
#include "proto/wire/json_fields.h"
#include "runtime/storage/checksum.h"

namespace braid {
namespace {

constexpr int format_version = 1;
constexpr std::string_view name_prefix = "braid_";
constexpr size_t name_digits = 12;

}  // namespace

BRAID_JSON(StoredHistory, field("function", value.function), field("layout", value.layout),
           field("layout_version", value.layout_version), field("contents", value.contents),
           field("copies", value.copy_count), field("strides", value.strides), field("source", value.source),
           field("source_stamp", value.source_stamp), field("table", value.table),
           field("digest.rows", value.digest.rows), field("digest.sum", value.digest.sum), field("bytes", value.bytes))
BRAID_JSON(Manifest, field("shard", value.shard), field("shards", value.shard_count), field("server", value.server),
           field("histories", value.histories))

// An unmultiplied run has no strides to separate its keys from those of other copies, so it requires exactly one copy.
bool StoredHistory::satisfies(const StoredHistory& required) const {
  return function == required.function && layout == required.layout && layout_version == required.layout_version &&
         contents == required.contents && strides == required.strides && copy_count >= required.copy_count;
}

bool Manifest::satisfies(const Manifest& required) const {
  return is_usable() && server == required.server && required.shard_count % shard_count == 0 &&
         required.shard % shard_count == shard &&
         std::ranges::all_of(required.histories, [&](const StoredHistory& history) {
           return std::ranges::any_of(histories,
                                      [&](const StoredHistory& stored) { return stored.satisfies(history); });
         });
}

uint64_t Manifest::get_total_bytes() const {
  uint64_t total = 0;
  for (const StoredHistory& history : histories) total += history.bytes;
  return total;
}

std::string Manifest::encode() const {
  nlohmann::json json = *this;
  json["format"] = format_version;
  return format_json(json);
}

Manifest Manifest::decode(const std::string& name, std::string_view text) {
  try {
    const nlohmann::json json = parse_json(text);
    if (json.at("format") != format_version || json.at("shards") == 0) return {.name = name};
    Manifest manifest = json;
    manifest.name = name;
    return manifest;
  } catch (const nlohmann::json::exception&) {
    return {.name = name};
  }
}

std::string make_shard_name(const Manifest& manifest) {
  Checksum checksum;
  checksum.add(std::format("{} {}/{} {}", format_version, manifest.shard, manifest.shard_count, manifest.server));
  for (const StoredHistory& history : manifest.histories) {
    checksum.add(std::format(" {} {} {} {} {} {}", history.function, history.layout, history.layout_version,
                             history.contents, history.copy_count, history.strides));
  }
  return std::format("{}{}", name_prefix, checksum.hex().substr(0, name_digits));
}

bool is_shard_name(std::string_view name) {
  return name.size() == name_prefix.size() + name_digits && name.starts_with(name_prefix) &&
         name.find_first_not_of("0123456789abcdef", name_prefix.size()) == std::string_view::npos;
}

}  // namespace braid
