#pragma once

#include <atomic>
#include <future>
#include <optional>
#include <vector>

#include "linearroad/drive/answer_recorder.h"
#include "linearroad/drive/channel.h"
#include "runtime/os/event_fd.h"

namespace braid::lr {

// Reads answers on a dedicated thread, so that sending input never delays their timestamps.
class Collector {
 public:
  // Reads `stream` and every connection to `listener`. Has exclusive use of `recorder` until `stop` returns.
  Collector(std::optional<FileDescriptor> stream, std::optional<Listener> listener, AnswerRecorder& recorder);
  ~Collector();

  // True if at least one stream was opened and all are now closed.
  bool has_ended() const { return ended_; }
  int64_t get_last_read_ns() const { return last_read_ns_; }
  void throw_if_failed();
  // Records the answers that have already arrived, then joins the thread.
  void stop();

 private:
  struct Stream {
    FileDescriptor descriptor;
    std::string partial_line;
  };

  void collect();
  // False at the end of the stream.
  bool read_from(Stream& stream);

  std::vector<Stream> streams_;
  std::optional<Listener> listener_;
  AnswerRecorder& recorder_;
  std::vector<char> buffer_;
  EventFd stopping_;
  std::atomic<bool> ended_ = false;
  std::atomic<int64_t> last_read_ns_ = 0;
  std::future<void> thread_;
};

}  // namespace braid::lr
