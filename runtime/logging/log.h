#pragma once

#include <format>
#include <string_view>
#include <utility>

// A node's log: time-stamped lines on standard error. Any thread may write to it.
namespace braid::log {

enum class Level { info, warning, error };

void write(Level level, std::string_view text);

template <class... Args>
void info(std::format_string<Args...> format, Args&&... args) {
  write(Level::info, std::format(format, std::forward<Args>(args)...));
}

template <class... Args>
void warn(std::format_string<Args...> format, Args&&... args) {
  write(Level::warning, std::format(format, std::forward<Args>(args)...));
}

}  // namespace braid::log
