#pragma once

#include <poll.h>

#include <optional>
#include <string>

#include "proto/wire/control.h"
#include "runtime/os/file_descriptor.h"

namespace braid {

// Length-prefixed control messages over a byte stream. Unlike a ZeroMQ socket, the channel detects a closed peer, and
// ssh can carry it.
class ControlChannel {
 public:
  ControlChannel(FileDescriptor from, FileDescriptor to);
  explicit ControlChannel(const FileDescriptor& socket);

  // Never blocks: what does not fit now is sent by later calls of `receive`.
  void send(const control::Message& message);
  // Never blocks. Whenever `get_pollfd` is ready, call until the result is nullopt.
  std::optional<control::Message> receive();
  // Blocks until the next message arrives. Returns nullopt if the peer closes the channel first.
  std::optional<control::Message> await();

  // Blocks until everything is sent, or the channel stays unwritable for `timeout_ms`.
  void finish_sending(int timeout_ms);

  pollfd get_pollfd() const;
  // Whether the peer has closed the channel and `receive` has returned all its messages.
  bool is_closed() const { return closed_; }

 private:
  void flush();
  std::optional<control::Message> take_message();

  FileDescriptor from_;
  FileDescriptor to_;
  std::string received_;
  std::string unsent_;
  bool closed_ = false;
};

}  // namespace braid
