#pragma once

#include <cstdint>
#include <filesystem>

// Available and used memory and disk space, in bytes.
namespace braid::lr {

// Respects the limits of this process's control groups, as in a container or a batch job.
uint64_t get_free_memory_bytes();

// The anonymous memory of all descendant processes. File-backed pages are excluded, since they are reclaimable.
uint64_t get_descendant_memory_bytes();

// The disk usage of the files under `directory`, which may be created or removed concurrently.
uint64_t get_directory_bytes(const std::filesystem::path& directory);

}  // namespace braid::lr
