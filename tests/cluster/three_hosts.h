#pragma once

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "tests/support/sandbox.h"

namespace braid::test {

// The rig's hosts a, b and c, which share no home directory and no clock. Runs start on a. A test fails if it leaks a
// process or a temporary file on any host.
class ThreeHosts : public testing::Test {
 protected:
  void SetUp() override;
  void TearDown() override;

  std::unique_ptr<Command> start_on(const std::string& host, const Arguments& command_line);
  ProcessResult run_on(const std::string& host, const Arguments& command_line);
  // Returns the standard output of `script`. Throws if the script fails.
  std::string run_shell_on(const std::string& host, const std::string& script);
  // The home directory of `host`, as a path in the test's file system.
  std::filesystem::path get_home_directory(const std::string& host) const { return sandbox / host; }
  // Braid's processes and temporary files.
  Arguments list_processes_and_temp_files(const std::string& host);

  // Writes `hosts` to the hosts file, and returns the `braid run` command line.
  Arguments make_run_command(const std::string& hosts, const Arguments& arguments);
  // Starts a run that reads standard input, with a shard and a worker on each host, and waits until it is running.
  std::unique_ptr<Command> start_live(const std::string& network = "{}");
  // Sends and closes a live run's input, and checks its answers.
  void expect_answers_from(Command& run);
  nlohmann::json read_report() const {
    return nlohmann::json::parse(read_file(get_home_directory("a") / "out/report.json"));
  }

  Sandbox sandbox;
  const Case files = find_case("daily_expenditure").value();

 private:
  std::unique_ptr<Command> rig_;
};

}  // namespace braid::test
