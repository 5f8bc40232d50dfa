#pragma once

#include <mutex>

#include "proto/counters.h"
#include "runtime/formats/read_options.h"

namespace braid {

// Logs and counts the lines of an input that hold no row. Thread-safe.
class SkippedLineLog {
 public:
  void add(const std::string& file, const SkippedLines& lines);
  Counters get_counters() const;
  void persist(auto& state) { state(counters_); }

 private:
  mutable std::mutex mutex_;
  Counters counters_;
};

}  // namespace braid
