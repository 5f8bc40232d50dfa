#pragma once

#include <string>

#include "runtime/os/file_descriptor.h"

namespace braid {

// Returns a TCP socket that listens on `address`: PORT, for the loopback, or HOST:PORT. Throws if it cannot bind.
FileDescriptor create_listening_socket(const std::string& address);

}  // namespace braid
