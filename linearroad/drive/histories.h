#pragma once

#include <filesystem>
#include <string>

#include "proto/multiplication.h"

namespace braid::lr {

// Writes every copy of `history` to `path` as CSV. Throws before writing if there is too little disk space.
void write_multiplied(const std::string& history, const Schema& schema, const Multiplication& multiplication,
                      const std::filesystem::path& path);

}  // namespace braid::lr
