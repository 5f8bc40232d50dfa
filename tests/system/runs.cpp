#include "tests/system/runs.h"

#include <format>
#include <fstream>

#include "proto/error.h"

namespace braid::test {

void Runs::TearDown() {
  EXPECT_THAT(sandbox.processes(), IsEmpty());
  EXPECT_THAT(list_socket_directories(), IsEmpty());
}

Arguments Runs::make_run_command(const Arguments& arguments, const std::string& out) {
  return Arguments{"braid", "run", get_deploy_path(), "--out", out} + arguments;
}

nlohmann::json Runs::read_report(const std::string& out) const {
  return nlohmann::json::parse(read_file(sandbox / out / "report.json"));
}

std::vector<std::filesystem::path> Runs::list_socket_directories() const {
  std::vector<std::filesystem::path> directories;
  for (const auto& entry : std::filesystem::directory_iterator(sandbox.path())) {
    if (entry.path().filename().string().starts_with("braid-sockets-")) directories.push_back(entry);
  }
  return directories;
}

std::unique_ptr<Command> Runs::start_live(const Arguments& arguments, const std::string& out) {
  std::unique_ptr<Command> run = sandbox.start(make_run_command(Arguments{"input=-", "workers=2"} + arguments, out));
  if (!wait_until([&] { return sample_top(out)["phase"] == "running"; }))
    throw Error("the run did not start: {}", run->err());
  return run;
}

nlohmann::json Runs::sample_top(const std::string& out) {
  const ProcessResult sample = sandbox.run({"braid", "top", "--json", "--interval", "0.1", "--run", out});
  return sample.status == 0 ? nlohmann::json::parse(sample.out) : nlohmann::json();
}

nlohmann::json Runs::get_node_metrics(const std::string& node) {
  const nlohmann::json sample = sample_top();
  for (const nlohmann::json& row : sample.at("nodes")) {
    if (row.at("name") == node) return row;
  }
  throw Error("braid top does not list {}", node);
}

std::optional<pid_t> Runs::find_process(const std::string& text) const {
  for (const pid_t pid : sandbox.processes()) {
    std::string command;  // empty if it has just ended
    std::getline(std::ifstream(std::format("/proc/{}/cmdline", pid)), command);
    if (command.find(text) != std::string::npos) return pid;
  }
  return std::nullopt;
}

pid_t Runs::get_process_id(const std::string& text) const {
  if (const std::optional<pid_t> pid = find_process(text)) return *pid;
  throw Error("no process has {} in its command line", text);
}

void Runs::feed(const Command& run, const Case& files) {
  const std::string input = read_file(files.input);
  run.feed(input);
  EXPECT_TRUE(wait_until([&] { return get_node_metrics("events.0").at("rows_out") == split_lines(input).size(); }));
}

}  // namespace braid::test
