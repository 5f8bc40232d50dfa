#pragma once

#include <filesystem>
#include <optional>

#include "runtime/os/file_descriptor.h"

// The socket by which a command such as `braid top` reaches a run.
namespace braid {

FileDescriptor listen_on_console(const std::filesystem::path& socket_directory);
// Returns nullopt unless a run of this user is listening in `socket_directory`.
std::optional<FileDescriptor> connect_to_console(const std::filesystem::path& socket_directory);

}  // namespace braid
