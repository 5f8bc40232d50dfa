#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "linearroad/drive/sender.h"
#include "proto/plan/plan.h"

namespace braid::lr {

// Subdirectories of the output directory.
constexpr const char* histories_directory = "histories";
constexpr const char* scratch_directory = "scratch";

// How to reach an engine other than Braid.
struct EngineOptions {
  std::string command;  // for the shell; may be empty if the user starts the engine
  // An address, or `-` for the engine's standard input (without `command`, the driver's standard output).
  std::string to = "-";
  // An address, a named pipe, or `-` for the engine's standard output (without `command`, the driver's standard input).
  // Empty means `-` if `command` is set, and otherwise that no answers are collected.
  std::string answers;
  std::string layout = "original";
  double settle_seconds = 1;     // idle time required before the clock starts
  double timeout_seconds = 300;  // idle time after which the drive fails

  // Throws unless `to` and `answers` are well formed.
  void verify() const;
};

struct DriveOptions {
  std::vector<std::string> inputs;  // merged by time
  std::string history;
  std::string segment_history;
  Multiplication multiplication;  // missing strides are computed from the files
  Timing timing;
  EngineOptions engine;
  Store store = Store::all;
  std::filesystem::path out;  // new or empty; needed for histories and answers
  std::vector<std::string> command;
};

// Called several times a second with the latest Time sent. May throw to abort the drive.
using DriveObserver = std::function<void(int64_t time)>;

// `braid lr drive`. Writes the answers, report.json and minutes.csv as `braid run` does, even if it throws.
SendStatistics drive(const DriveOptions& options, const DriveObserver& observe = {});

// Summarises whether the driver itself sent the input on schedule.
std::string format_pace_summary(const SendStatistics& sent);

}  // namespace braid::lr
