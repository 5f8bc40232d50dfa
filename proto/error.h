#pragma once

#include <cerrno>
#include <format>
#include <stdexcept>
#include <string>
#include <system_error>
#include <utility>

namespace braid {

// A failure whose message is written for the user: where, what, and what to do. Exit status 1.
class Error : public std::runtime_error {
 public:
  template <class... Args>
  explicit Error(std::format_string<Args...> format, Args&&... args)
      : std::runtime_error(std::format(format, std::forward<Args>(args)...)) {}
};

// An invalid command or topology. Exit status 2.
class UsageError : public Error {
 public:
  using Error::Error;
};

// Returns the message for the current errno.
inline std::string errno_text() { return std::generic_category().message(errno); }

}  // namespace braid
