#pragma once

namespace braid::lr {

// After this call, SIGINT, SIGTERM and SIGHUP only set a flag, so that the command can stop its processes and remove
// its files. A second delivery of the signal terminates it. A write to a closed pipe fails with EPIPE.
void install_signal_handlers();

bool is_interrupted();

// Call periodically during long operations.
void throw_if_interrupted();

}  // namespace braid::lr
