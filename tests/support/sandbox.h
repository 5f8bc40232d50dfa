#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "runtime/os/child_process.h"
#include "tests/support/cases.h"
#include "tests/support/files.h"

// Runs the real executables, as a user would.
namespace braid::test {

using Arguments = std::vector<std::string>;
Arguments operator+(Arguments first, const Arguments& second);

// The path of a file in deploy/.
std::string get_deploy_path(const std::string& topology = "linear-road.yaml");
// input=..., and the histories that the case has.
Arguments get_parameters(const Case& files);

// Returns whether `condition` becomes true within `timeout_ms`.
bool wait_until(const std::function<bool()>& condition, int timeout_ms = 60'000);

struct ProcessResult {
  int status = 0;  // 128 plus the signal number, if a signal killed the process
  std::string out;
  std::string err;
};

// A command that is running. Its standard input is a pipe.
class Command {
 public:
  Command(const Arguments& arguments, const std::filesystem::path& output_stem);
  Command(const Command&) = delete;
  Command& operator=(const Command&) = delete;
  ~Command() { close_input(); }

  ChildProcess& process() { return *process_; }
  void feed(std::string_view bytes) const;
  void close_input();
  // The output so far.
  std::string out() const { return read_file(stem_ + ".out"); }
  std::string err() const { return read_file(stem_ + ".err"); }
  // Waits for the command to exit, without closing its input. Throws after `timeout_ms`.
  ProcessResult finish(int timeout_ms = 60'000);

 private:
  std::string stem_;
  int input_ = -1;
  std::unique_ptr<ChildProcess> process_;
};

// A scratch directory that is the working, temporary and cache directory of the commands that it starts, with the built
// executables first on their PATH. This isolates tests from each other's runs and from the user's stored histories.
class Sandbox : public ScratchDirectory {
 public:
  std::unique_ptr<Command> start(const Arguments& arguments);
  // Runs a command to completion, with `input` as its standard input.
  ProcessResult run(const Arguments& arguments, std::string_view input = "");

  // Returns the DOM of the file `page` as a browser renders it, up to the first script.
  std::string render_page(std::string_view page);

  // Returns the live processes that descend from this sandbox's commands.
  std::vector<pid_t> processes() const;

 private:
  int command_count_ = 0;
};

}  // namespace braid::test
