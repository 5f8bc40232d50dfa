#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <vector>

// The commands that inspect a run. In each, `run` is the run directory, or empty for the only active run.
namespace braid {

struct TopOptions {
  std::string run;
  bool json = false;
  double interval_seconds = 1;
};
void show_top(const TopOptions& options);

struct TapOptions {
  std::string run;
  std::string node;
  bool leaving = false;
  std::string output;                   // implies `leaving`
  std::vector<std::string> conditions;  // such as VID=7 or Time>=600
  uint64_t limit = std::numeric_limits<uint64_t>::max();
};
void tap_node(const TapOptions& options);

struct LogOptions {
  std::string run;
  std::string node;
  bool follow = false;
};
void print_log(const LogOptions& options);

struct AttachOptions {
  std::string run;
  std::string node;
  std::vector<std::string> gdb_arguments;
};
// Replaces this process with gdb.
void attach_debugger(const AttachOptions& options);

struct ReplayOptions {
  std::string run;
  std::string node;
  std::string out;
};
// Replaces this process with the node's executable.
void replay_node(const ReplayOptions& options);

struct StopOptions {
  std::string run;
  bool drain = false;
};
// Returns when the run has ended.
void stop_run(const StopOptions& options);

}  // namespace braid
