#include "tests/cluster/three_hosts.h"

#include "proto/error.h"

namespace braid::test {

const Arguments rig{"env", "BRAID_BUILD=" BRAID_BIN_DIR "/..", BRAID_SOURCE_DIR "/tests/cluster/rig"};

void ThreeHosts::SetUp() {
  if (const ProcessResult check = sandbox.run(rig + Arguments{"check"}); check.status != 0) GTEST_SKIP() << check.out;
  rig_ = sandbox.start(rig + Arguments{"up", sandbox.path()});
  ASSERT_TRUE(wait_until([&] { return rig_->out() == "up\n" || rig_->process().wait_for(0); }));
  ASSERT_EQ(rig_->out(), "up\n") << rig_->err();
}

void ThreeHosts::TearDown() {
  if (!rig_) return;
  for (const char* host : {"a", "b", "c"}) {
    wait_until([&] { return list_processes_and_temp_files(host).empty(); }, 15'000);
    EXPECT_THAT(list_processes_and_temp_files(host), testing::IsEmpty()) << "on " << host;
  }
}

std::unique_ptr<Command> ThreeHosts::start_on(const std::string& host, const Arguments& command_line) {
  return sandbox.start(rig + Arguments{"on", sandbox.path(), host} + command_line);
}

ProcessResult ThreeHosts::run_on(const std::string& host, const Arguments& command_line) {
  const std::unique_ptr<Command> command = start_on(host, command_line);
  command->close_input();
  return command->finish();
}

std::string ThreeHosts::run_shell_on(const std::string& host, const std::string& script) {
  const ProcessResult finished = run_on(host, {"bash", "-ec", script});
  if (finished.status != 0) throw Error("`{}` failed on {}: {}", script, host, finished.err);
  return finished.out;
}

Arguments ThreeHosts::list_processes_and_temp_files(const std::string& host) {
  return split_lines(
      run_shell_on(host, "ps -e -o comm= | grep -E '^(braid.*|mariadbd|mysqld|ssh)$' || true; ls /run/tmp"));
}

Arguments ThreeHosts::make_run_command(const std::string& hosts, const Arguments& arguments) {
  sandbox.write("a/hosts.yaml", hosts);
  return Arguments{"braid", "run", get_deploy_path(), "hosts=hosts.yaml", "--out", "out"} + arguments;
}

std::unique_ptr<Command> ThreeHosts::start_live(const std::string& network) {
  std::unique_ptr<Command> run =
      start_on("a", make_run_command("hosts: [a, b, c]\nnetwork: " + network,
                                     {"input=-", "history=" + files.history, "workers=3", "splitters=2", "dbnodes=3"}));
  const auto is_running = [&] {
    const ProcessResult top = run_on("a", {"braid", "top", "--json", "--interval", "0.1"});
    return top.status == 0 && nlohmann::json::parse(top.out)["phase"] == "running";
  };
  if (!wait_until([&] { return run->process().wait_for(0) || is_running(); }) || run->process().wait_for(0)) {
    throw Error("the run did not start: {}", run->err());
  }
  return run;
}

void ThreeHosts::expect_answers_from(Command& run) {
  run.feed(read_file(files.input));
  run.close_input();
  const ProcessResult finished = run.finish();
  EXPECT_EQ(finished.status, 0) << finished.err;
  EXPECT_EQ(read_answers_in(get_home_directory("a") / "out"), normalize_answers(read_file(files.expected)));
}

}  // namespace braid::test
