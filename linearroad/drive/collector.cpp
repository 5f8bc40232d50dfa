#include "linearroad/drive/collector.h"

#include <poll.h>

#include "runtime/os/clock.h"

namespace braid::lr {
namespace {

constexpr size_t read_bytes = 1 << 17;
constexpr size_t max_answer_line_bytes = 1 << 20;
// Bounds the shutdown time if the engine never stops writing.
constexpr int max_rounds_after_stop = 64;

}  // namespace

Collector::Collector(std::optional<FileDescriptor> stream, std::optional<Listener> listener, AnswerRecorder& recorder)
    : listener_(std::move(listener)),
      recorder_(recorder),
      buffer_(max_answer_line_bytes + read_bytes + validator::parser_padding) {
  if (stream) streams_.push_back({std::move(*stream)});
  thread_ = std::async(std::launch::async, &Collector::collect, this);
}

Collector::~Collector() { stopping_.notify(); }

void Collector::throw_if_failed() {
  if (thread_.valid() && thread_.wait_for(std::chrono::seconds(0)) == std::future_status::ready) thread_.get();
}

void Collector::stop() {
  stopping_.notify();
  if (thread_.valid()) thread_.get();
}

void Collector::collect() {
  for (int rounds_left = max_rounds_after_stop; rounds_left > 0;) {
    std::vector<pollfd> poll_set;
    poll_set.reserve(streams_.size() + 2);
    for (const Stream& stream : streams_) poll_set.push_back({stream.descriptor.get(), POLLIN});
    if (listener_) poll_set.push_back({listener_->get_descriptor(), POLLIN});
    poll_set.push_back({stopping_.descriptor(), POLLIN});
    if (poll(poll_set.data(), poll_set.size(), -1) < 0) continue;
    if (poll_set.back().revents != 0) --rounds_left;

    for (size_t index = streams_.size(); index-- > 0;) {
      if (poll_set[index].revents == 0 || read_from(streams_[index])) continue;
      streams_.erase(streams_.begin() + static_cast<ptrdiff_t>(index));
      ended_ = streams_.empty();
    }
    if (std::optional<FileDescriptor> connection = listener_ ? listener_->accept() : std::nullopt) {
      streams_.push_back({std::move(*connection)});
      ended_ = false;
    }
  }
}

bool Collector::read_from(Stream& stream) {
  char* const read_position = std::ranges::copy(stream.partial_line, buffer_.data()).out;
  const ssize_t bytes = read(stream.descriptor.get(), read_position, read_bytes);
  if (bytes < 0 && (errno == EAGAIN || errno == EINTR)) return true;
  if (bytes < 0 && errno != ECONNRESET) throw Error("cannot read the engine's answers: {}", errno_text());
  last_read_ns_ = get_steady_time_ns();

  const bool open = bytes > 0;
  if (!open) *read_position = '\n';
  const std::string_view text(buffer_.data(), read_position + (open ? bytes : 1));
  const size_t complete_bytes = text.rfind('\n') + 1;
  stream.partial_line = text.substr(complete_bytes);
  if (stream.partial_line.size() > max_answer_line_bytes)
    throw Error("the engine's answers have a line of over {} bytes; expected lines of text", max_answer_line_bytes);
  recorder_.record_lines(text.substr(0, complete_bytes), last_read_ns_);
  return open;
}

}  // namespace braid::lr
