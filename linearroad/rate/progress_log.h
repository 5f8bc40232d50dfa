#pragma once

#include <cstdio>
#include <format>

#include "runtime/os/clock.h"
#include "runtime/os/output_file.h"

namespace braid::lr {

// Logs progress to standard error and to a file.
class ProgressLog {
 public:
  explicit ProgressLog(const std::filesystem::path& path) : file_(path) {}

  template <class... Args>
  void print_line(std::format_string<Args...> format, Args&&... args) {
    const auto elapsed_seconds = static_cast<int64_t>(get_elapsed_seconds());
    const std::string line = std::format("{:3}:{:02}  {}\n", elapsed_seconds / 60, elapsed_seconds % 60,
                                         std::format(format, std::forward<Args>(args)...));
    std::fputs(line.c_str(), stderr);  // errors are ignored, so that a rating survives a closed stderr
    file_.write(line);
  }

  double get_elapsed_seconds() const { return get_seconds_since(start_ns_); }

 private:
  OutputFile file_;
  int64_t start_ns_ = get_steady_time_ns();
};

}  // namespace braid::lr
