#pragma once

namespace braid {

// From now on, a crash writes the stack, with files and lines, to standard error. The process is still terminated by
// the signal.
void trace_crashes();

}  // namespace braid
