#include "proto/wire/json_codec.h"

#include <fstream>
#include <nlohmann/json.hpp>

namespace braid {
namespace {

std::string read_stream(std::istream& stream) { return {std::istreambuf_iterator<char>(stream), {}}; }

}  // namespace

nlohmann::json parse_json(std::string_view text) { return nlohmann::json::parse(text); }

nlohmann::json read_json_file(const std::filesystem::path& path) {
  std::ifstream file(path);
  return parse_json(read_stream(file));
}

std::string format_json(const nlohmann::json& value) {
  return value.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + '\n';
}

std::string format_json_compact(const nlohmann::json& value) {
  return value.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string encode_msgpack(const nlohmann::json& value) {
  std::string bytes;
  nlohmann::json::to_msgpack(value, bytes);
  return bytes;
}

nlohmann::json decode_msgpack(std::string_view bytes) { return nlohmann::json::from_msgpack(bytes); }

nlohmann::json decode_msgpack(std::istream& stream) { return decode_msgpack(read_stream(stream)); }

}  // namespace braid
