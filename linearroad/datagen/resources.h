#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>

namespace braid::lr {

// The free space of the file system that contains, or will contain, `path`.
uint64_t get_free_disk_bytes(const std::filesystem::path& path);

// Throws, with `advice` in the message, unless `bytes` plus a 10% margin are free at `path`.
void require_disk_space(const std::filesystem::path& path, uint64_t bytes, std::string_view hint);

}  // namespace braid::lr
