#pragma once

#include <nlohmann/json.hpp>

namespace braid {

struct JsonFieldWriter {
  void operator()(const char* key, const auto& member) const { object[key] = member; }

  nlohmann::json& object;
};

struct JsonFieldReader {
  void operator()(const char* key, auto& member) const {
    if (is_required || object.contains(key)) object.at(key).get_to(member);
  }

  const nlohmann::json& object;
  bool is_required;
};

}  // namespace braid

// Defines to_json and from_json for a Type that is stored. Each further argument is `field("key", value.member)`, so
// renaming a member cannot change a stored format. A key that version 1 of the format lacks is an `added_field`: where
// it is absent, the member keeps its default.
#define BRAID_JSON(Type, ...)                                                                      \
  void to_json(nlohmann::json& object, const Type& value) {                                        \
    [[maybe_unused]] const braid::JsonFieldWriter field{object}, added_field{object};              \
    __VA_ARGS__;                                                                                   \
  }                                                                                                \
  void from_json(const nlohmann::json& object, Type& value) {                                      \
    [[maybe_unused]] const braid::JsonFieldReader field{object, true}, added_field{object, false}; \
    __VA_ARGS__;                                                                                   \
  }
