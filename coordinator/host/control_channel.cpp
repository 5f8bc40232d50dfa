#include "coordinator/host/control_channel.h"

#include <endian.h>
#include <fcntl.h>
#include <sys/socket.h>

#include <array>
#include <cstring>

namespace braid {
namespace {

constexpr size_t length_bytes = sizeof(uint32_t);
constexpr uint32_t max_message_bytes = 256 << 20;

FileDescriptor duplicate(const FileDescriptor& original) {
  return {fcntl(original.get(), F_DUPFD_CLOEXEC, 0), "open a channel"};
}

bool would_block() { return errno == EAGAIN || errno == EINTR; }

}  // namespace

ControlChannel::ControlChannel(FileDescriptor from, FileDescriptor to) : from_(std::move(from)), to_(std::move(to)) {
  for (const int end : {from_.get(), to_.get()}) fcntl(end, F_SETFL, fcntl(end, F_GETFL) | O_NONBLOCK);
}

ControlChannel::ControlChannel(const FileDescriptor& socket) : ControlChannel(duplicate(socket), duplicate(socket)) {}

void ControlChannel::send(const control::Message& message) {
  const std::string bytes = control::encode(message);
  const uint32_t length = htole32(bytes.size());
  unsent_.append(reinterpret_cast<const char*>(&length), length_bytes).append(bytes);
  flush();
}

void ControlChannel::flush() {
  if (unsent_.empty()) return;
  // MSG_NOSIGNAL suppresses SIGPIPE, but works only on a socket.
  ssize_t written = ::send(to_.get(), unsent_.data(), unsent_.size(), MSG_NOSIGNAL);
  if (written < 0 && errno == ENOTSOCK) written = write(to_.get(), unsent_.data(), unsent_.size());
  if (written >= 0 || !would_block()) unsent_.erase(0, written >= 0 ? written : std::string::npos);
}

std::optional<control::Message> ControlChannel::take_message() {
  if (received_.size() < length_bytes) return std::nullopt;
  uint32_t length = 0;
  std::memcpy(&length, received_.data(), length_bytes);
  length = le32toh(length);
  if (length > max_message_bytes)
    throw Error("corrupt control message: its length is {} bytes, and the limit is {}", length, max_message_bytes);
  if (received_.size() < length_bytes + length) return std::nullopt;
  control::Message message = control::decode(std::string_view(received_).substr(length_bytes, length));
  received_.erase(0, length_bytes + length);
  return message;
}

std::optional<control::Message> ControlChannel::receive() {
  flush();
  while (true) {
    if (std::optional message = take_message()) return message;
    std::array<char, 1 << 16> buffer;
    const ssize_t size = read(from_.get(), buffer.data(), buffer.size());
    if (size <= 0) {
      closed_ = size == 0 || !would_block();
      return std::nullopt;
    }
    received_.append(buffer.data(), size);
  }
}

std::optional<control::Message> ControlChannel::await() {
  while (true) {
    if (std::optional message = receive(); message || closed_) return message;
    pollfd descriptor = get_pollfd();
    poll(&descriptor, 1, -1);
  }
}

void ControlChannel::finish_sending(int timeout_ms) {
  for (pollfd writable{to_.get(), POLLOUT}; !unsent_.empty() && poll(&writable, 1, timeout_ms) == 1;) flush();
}

pollfd ControlChannel::get_pollfd() const {
  return unsent_.empty() ? pollfd{from_.get(), POLLIN} : pollfd{to_.get(), POLLIN | POLLOUT};
}

}  // namespace braid
