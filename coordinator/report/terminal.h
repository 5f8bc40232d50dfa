#pragma once

#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdio>
#include <string>

#include "runtime/os/clock.h"

namespace braid {

// Standard error with a progress line, which is overwritten on a terminal and otherwise appended periodically. A run
// continues even if the reader of standard error has exited, so write errors are ignored.
class Terminal {
 public:
  void print_line(const std::string& lines) {
    clear();
    std::fputs((lines + "\n").c_str(), stderr);
  }

  void show_progress(const std::string& line) {
    if (!interactive_) {
      if (get_seconds_since(logged_ns_) < log_interval_seconds) return;
      logged_ns_ = get_steady_time_ns();
      return print_line(line);
    }
    winsize size{};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
    std::fputs(("\r" + line.substr(0, size.ws_col > 0 ? size.ws_col - 1 : 79) + "\033[K").c_str(), stderr);
    showing_ = true;
  }

  void clear() {
    if (showing_) std::fputs("\r\033[K", stderr);
    showing_ = false;
  }

 private:
  static constexpr double log_interval_seconds = 15;

  bool interactive_ = isatty(STDERR_FILENO) == 1;
  bool showing_ = false;
  int64_t logged_ns_ = get_steady_time_ns();
};

}  // namespace braid
