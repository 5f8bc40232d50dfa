#pragma once

#include <optional>
#include <string>

#include "runtime/os/deadline.h"
#include "runtime/os/file_descriptor.h"

namespace braid {

// Carries messages as prefixed base64 lines, which pass through ssh and srun unchanged. Other lines, such as the output
// of a login script, are ignored. The process must block or ignore SIGPIPE.
class StdioChannel {
 public:
  StdioChannel(FileDescriptor from, FileDescriptor to) : from_(std::move(from)), to_(std::move(to)) {}

  // Ignores write errors; `await` detects a closed peer.
  void send(const std::string& bytes) const;
  // Returns nullopt if the peer closes the channel or `deadline` passes.
  std::optional<std::string> await(const Deadline& deadline);

  int get_descriptor() const { return from_.get(); }

 private:
  FileDescriptor from_;
  FileDescriptor to_;
  std::string received_;
};

}  // namespace braid
