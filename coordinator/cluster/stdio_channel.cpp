#include "coordinator/cluster/stdio_channel.h"

#include <absl/strings/escaping.h>
#include <poll.h>

#include <array>
#include <format>

namespace braid {

constexpr std::string_view line_prefix = "braid-gateway ";

void StdioChannel::send(const std::string& bytes) const {
  const std::string line = std::format("{}{}\n", line_prefix, absl::Base64Escape(bytes));
  std::string_view unsent = line;
  for (ssize_t written = 0; !unsent.empty() && (written = write(to_.get(), unsent.data(), unsent.size())) > 0;) {
    unsent.remove_prefix(written);
  }
}

std::optional<std::string> StdioChannel::await(const Deadline& deadline) {
  while (true) {
    for (size_t end = 0; (end = received_.find('\n')) != std::string::npos;) {
      const std::string line = received_.substr(0, end);
      received_.erase(0, end + 1);
      const size_t begin = line.find(line_prefix);
      std::string bytes;
      if (begin != std::string::npos && absl::Base64Unescape(line.substr(begin + line_prefix.size()), &bytes))
        return bytes;
    }
    pollfd more{from_.get(), POLLIN};
    std::array<char, 4096> buffer;
    if (poll(&more, 1, deadline.get_remaining_ms()) != 1) return std::nullopt;
    const ssize_t size = read(from_.get(), buffer.data(), buffer.size());
    if (size <= 0) return std::nullopt;
    received_.append(buffer.data(), size);
  }
}

}  // namespace braid
