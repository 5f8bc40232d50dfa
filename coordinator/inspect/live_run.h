#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "coordinator/host/control_channel.h"

namespace braid {

// A connection to an active run.
class LiveRun {
 public:
  // The run in `get_directory` or, if that is empty, the user's only run on this host. Throws if there is no such run.
  static LiveRun find(const std::string& directory);
  // Returns nullopt if no run is active in `get_directory`.
  static std::optional<LiveRun> connect_to_directory(const std::filesystem::path& directory);

  const Plan& get_plan() const { return assignment_.plan; }
  const std::string& get_directory() const { return assignment_.run_directory; }

  void send(const control::Message& message) { channel_.send(message); }
  // Returns the next message, which must be a `Reply`, or nullopt once the run has ended.
  template <class Reply>
  std::optional<Reply> await() {
    std::optional<control::Message> message = channel_.await();
    if (!message) return std::nullopt;
    if (const auto* failure = std::get_if<control::Failure>(&*message)) throw Error("{}", failure->message);
    return std::get<Reply>(std::move(*message));
  }
  // Requests current metrics from the nodes. Returns nullopt once the run has ended.
  std::optional<control::Overview> get_overview();
  // Waits for `milliseconds`, or until the run sends a message or ends.
  void wait_for_event(int milliseconds) const;
  // Returns whether the run ends within `milliseconds`. Call only when no reply is pending.
  bool wait_for_end(int milliseconds);
  // Recovery closes the connection. Waits for the next generation of nodes, and returns false if there will be none.
  bool reconnect();

 private:
  explicit LiveRun(const FileDescriptor& console) : channel_(console) {}
  static std::optional<LiveRun> connect(const std::filesystem::path& socket_directory);

  ControlChannel channel_;
  control::Assignment assignment_;
};

}  // namespace braid
