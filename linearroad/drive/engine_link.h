#pragma once

#include <map>

#include "linearroad/drive/collector.h"
#include "linearroad/drive/drive.h"
#include "linearroad/drive/engine_process.h"

namespace braid::lr {

using Environment = std::map<std::string, std::string>;

// The driver's connection to one engine, from its start to its last answer.
class EngineLink {
 public:
  // Starts the engine if `options` has a command. `recorder` is null if no answers are collected.
  EngineLink(const DriveOptions& options, Environment environment, AnswerRecorder* recorder,
             std::function<void()> observe);

  // Sends all of `source`, and waits for the last answer.
  void run(RowSource& source, const Multiplication& multiplication, DueTimes& due_times, SendStatistics& sent);

 private:
  void wait_for_connection();
  void wait_for_last_answer();
  void run_periodic_checks();
  bool is_idle_for(double seconds, int64_t since_ns) const;
  [[noreturn]] void throw_engine_error(std::string_view what);

  const EngineOptions& options_;
  Timing timing_;
  std::filesystem::path log_;
  std::function<void()> observe_;
  std::optional<Listener> input_port_;
  std::optional<FileDescriptor> input_;
  bool has_answer_port_ = false;
  std::optional<Collector> collector_;
  std::optional<EngineProcess> engine_;
};

}  // namespace braid::lr
