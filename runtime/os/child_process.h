#pragma once

#include <sys/types.h>

#include <csignal>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace braid {

// How a process ended.
struct ExitStatus {
  int code = 0;
  int signal = 0;  // 0 unless the process was killed

  bool ok() const { return code == 0 && signal == 0; }
  // Such as "was killed by signal 9" or "exited with status 1".
  std::string describe() const;
};

// A process that cannot outlive this object, nor the thread that started it. No shell sees its arguments.
class ChildProcess {
 public:
  struct Options {
    // Descriptors for the child's standard streams; -1 shares this process's.
    int input = -1;
    int output = -1;
    int error = -1;
    std::filesystem::path log;    // if set, the child's output and errors are appended here
    bool own_group = true;        // so that a terminal's Ctrl-C does not reach the child
    int orphan_signal = SIGKILL;  // sent to the child if its parent exits; 0 for none
  };

  // Searches PATH for a command with no slash. Throws if `command` cannot be run.
  ChildProcess(const std::vector<std::string>& command, const Options& options);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess();

  pid_t pid() const { return pid_; }
  // Becomes readable, to `poll`, when the process has ended.
  int exit_descriptor() const { return pidfd_; }
  void signal(int number) const;
  // Blocks for up to `timeout_ms`. Returns nullopt if the process is still running.
  std::optional<ExitStatus> wait_for(int timeout_ms);
  ExitStatus wait();

 private:
  pid_t pid_;
  int pidfd_;
  std::optional<ExitStatus> status_;
};

// Replaces this process with `command`. Throws if `command` cannot be run.
[[noreturn]] void replace_process(const std::vector<std::string>& command);

struct CommandOutput {
  ExitStatus status;
  std::string text;
};

// Runs `command`, blocks until it exits, and captures its standard output.
CommandOutput run_and_capture_output(const std::vector<std::string>& command);

}  // namespace braid
