#pragma once

#include <filesystem>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>

// JSON values as text and as MessagePack. The library's parsers and writers take seconds to compile, so they are
// instantiated only here. Malformed input, or a file that cannot be read, throws nlohmann::json::exception.
namespace braid {

nlohmann::json parse_json(std::string_view text);
nlohmann::json read_json_file(const std::filesystem::path& path);

// Both replace bytes that are not UTF-8, as a user's path may have. The first is indented and ends with a newline.
std::string format_json(const nlohmann::json& value);
std::string format_json_compact(const nlohmann::json& value);

std::string encode_msgpack(const nlohmann::json& value);
nlohmann::json decode_msgpack(std::string_view bytes);
nlohmann::json decode_msgpack(std::istream& stream);

}  // namespace braid
