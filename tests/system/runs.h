#pragma once

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "tests/support/sandbox.h"

namespace braid::test {

using testing::HasSubstr;
using testing::IsEmpty;

// Runs of Linear Road in a sandbox. A test fails if it leaves a process or a socket directory behind.
class Runs : public testing::Test {
 protected:
  void TearDown() override;

  static Arguments make_run_command(const Arguments& arguments, const std::string& out = "out");
  static Arguments read_expected(const Case& files) { return normalize_answers(read_file(files.expected)); }
  Arguments read_answers(const std::string& out = "out") const { return read_answers_in(sandbox / out); }
  nlohmann::json read_report(const std::string& out = "out") const;
  std::vector<std::filesystem::path> list_socket_directories() const;

  // Starts a run that reads standard input until that is closed, and waits until it is running.
  std::unique_ptr<Command> start_live(const Arguments& arguments = {}, const std::string& out = "out");
  // One sample of `braid top`; null if the command fails.
  nlohmann::json sample_top(const std::string& out = "out");
  nlohmann::json get_node_metrics(const std::string& node);
  pid_t get_node_pid(const std::string& node) { return get_node_metrics(node).at("pid"); }
  // The process of the sandbox that has `text` in its command line.
  std::optional<pid_t> find_process(const std::string& text) const;
  pid_t get_process_id(const std::string& text) const;
  // Writes the case's input to a live run, and waits until the reader has emitted every row.
  void feed(const Command& run, const Case& files);

  Sandbox sandbox;
  const Case charging = find_case("charging").value();
  const Case with_history = find_case("daily_expenditure").value();
};

}  // namespace braid::test
