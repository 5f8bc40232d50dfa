#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace braid {

// Returns a message such as: unknown key "wokers"; did you mean "workers"? Lists `known` if no name is close.
std::string describe_unknown_name(std::string_view kind, std::string_view name, const std::vector<std::string>& known);

template <class Map>
std::vector<std::string> get_keys(const Map& map) {
  std::vector<std::string> keys;
  keys.reserve(map.size());
  for (const auto& [key, value] : map) keys.push_back(key);
  return keys;
}

}  // namespace braid
