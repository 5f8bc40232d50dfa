#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "runtime/os/file_descriptor.h"

// The pipes and ports between the driver and an engine.
namespace braid::lr {

struct Pipe {
  static Pipe open();

  FileDescriptor read_end;
  FileDescriptor write_end;
};

// Enlarges the pipe's buffer if the system allows, to reduce context switches between writer and reader.
void enlarge_pipe(const FileDescriptor& pipe);

// The number of unread bytes in `pipe`; 0 if the descriptor is not a pipe.
int get_unread_bytes(const FileDescriptor& pipe);

// Returns false if `timeout_ms` elapses, or a signal arrives, before one of `events` occurs.
bool wait_for_events(int descriptor, short events, int timeout_ms);

struct Address {
  // Parses `tcp:PORT` (loopback) or `tcp:HOST:PORT`. Returns nullopt for any other text.
  static std::optional<Address> parse(const std::string& text);

  std::string host;
  uint16_t port;  // 0 selects any free port
};

// A TCP port that an engine connects to.
class Listener {
 public:
  explicit Listener(const Address& address);

  int get_descriptor() const { return socket_.get(); }
  uint16_t get_port() const { return port_; }
  // Returns a non-blocking connection, or nullopt if none is pending.
  std::optional<FileDescriptor> accept() const;

 private:
  uint16_t port_;
  FileDescriptor socket_;
};

}  // namespace braid::lr
