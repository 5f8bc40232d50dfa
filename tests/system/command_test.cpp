#include "tests/system/runs.h"

namespace braid::test {
namespace {

namespace fs = std::filesystem;
using Commands = Runs;

TEST_F(Commands, RejectsInvalidUsageWithStatus2BeforeStart) {
  const std::vector<std::pair<Arguments, std::string>> invalid_commands{
      {{"braid"}, "Usage"},
      {{"braid", "rnu"}, R"(did you mean "run"?)"},
      {{"braid", "run"}, "TOPOLOGY is required"},
      {make_run_command({"--fast"}), "--fast"},
      {make_run_command({"input=missing.csv"}), "missing.csv: No such file"},
      {make_run_command({"input=-", "workers=2", "--hold", "roads.2"}), R"(unknown node "roads.2")"},
      {make_run_command({"input=-", "workers=2", "--hold", "roads"}), "name one, from roads.0 to roads.1"}};
  for (const auto& [command_line, message] : invalid_commands) {
    const ProcessResult command = sandbox.run(command_line);
    EXPECT_EQ(command.status, 2) << command.err;
    EXPECT_THAT(command.err, HasSubstr(message));
  }
  EXPECT_FALSE(fs::exists(sandbox / "out"));
}

TEST_F(Commands, PrintsExampleInEveryHelp) {
  for (const char* name : {"run", "plan", "top", "tap", "logs", "attach", "stop", "replay", "lr"}) {
    const ProcessResult help = sandbox.run({"braid", name, "--help"});
    EXPECT_EQ(help.status, 0) << name;
    EXPECT_THAT(help.out, HasSubstr("Example")) << name;
  }
}

TEST_F(Commands, PlanShowsThePlanAndStartsNothing) {
  const Arguments plan =
      Arguments{"braid", "plan", get_deploy_path(), "workers=3", "splitters=1"} + get_parameters(with_history);
  EXPECT_THAT(sandbox.run(plan).out, HasSubstr("roads.0 to roads.2"));
  EXPECT_THAT(sandbox.run(plan + Arguments{"--format", "dot"}).out, HasSubstr(R"("roads.2" -> "spent.0")"));
  nlohmann::json json = nlohmann::json::parse(sandbox.run(plan + Arguments{"--format", "json"}).out);
  EXPECT_EQ(json["nodes"][4]["name"], "roads.2");
  EXPECT_EQ(json["links"][3]["to"], 4);
  EXPECT_FALSE(fs::exists(sandbox / "cache"));
}

TEST_F(Commands, EscapesUserNamesInGraphvizPlan) {
  const std::string input = sandbox.write(R"(a "b" \N <c> &amp;.csv)", "");
  const ProcessResult plan =
      sandbox.run({"braid", "plan", get_deploy_path(), "input=" + input, "workers=9", "--format", "dot"});
  const ProcessResult drawn = sandbox.run({"dot", "-Tsvg", sandbox.write("plan.dot", plan.out)});
  EXPECT_EQ(drawn.status, 0) << drawn.err;
  EXPECT_THAT(drawn.out, HasSubstr(">roads.8</text>"));
  EXPECT_THAT(drawn.out, HasSubstr(R"(/a &quot;b&quot; \N &lt;c&gt; &amp;amp;.csv</text>)"));
}

TEST_F(Commands, ReplacesEarlierRunOnlyWithOverwrite) {
  ASSERT_EQ(sandbox.run(make_run_command(get_parameters(with_history))).status, 0);
  const std::string notes = sandbox.write("out/notes.txt", "mine");
  const ProcessResult again = sandbox.run(make_run_command({"input=" + charging.input}));
  EXPECT_EQ(again.status, 2);
  EXPECT_THAT(again.err, HasSubstr("out already holds a run"));
  EXPECT_EQ(read_answers(), read_expected(with_history));

  EXPECT_EQ(sandbox.run(make_run_command({"input=" + charging.input, "--overwrite"}, "./out/")).status, 0);
  EXPECT_EQ(read_answers(), read_expected(charging));
  EXPECT_EQ(read_file(notes), "mine");
}

TEST_F(Commands, NeverOverwritesUserFileOrInput) {
  const std::string input = sandbox.write("tolls.csv", read_file(charging.input));
  EXPECT_THAT(sandbox.run(make_run_command({"input=" + charging.input}, ".")).err,
              HasSubstr("already holds tolls.csv"));
  for (const char* same : {"input=tolls.csv", "input=follow:tolls.csv"}) {
    EXPECT_THAT(sandbox.run(make_run_command({same, "--overwrite"}, ".")).err, HasSubstr("which it reads"));
  }
  EXPECT_EQ(read_file(input), read_file(charging.input));
}

TEST_F(Commands, LocksRunDirectoryAndKeepsSocketsPrivate) {
  const std::unique_ptr<Command> run = start_live();
  EXPECT_EQ(read_report()["status"], "running");
  EXPECT_THAT(sandbox.run(make_run_command({"input=-", "--overwrite"})).err, HasSubstr("a run is still active in out"));
  EXPECT_EQ(fs::status(list_socket_directories().at(0)).permissions(), fs::perms::owner_all);
  run->close_input();
  EXPECT_EQ(run->finish().status, 0);
}

TEST_F(Commands, CreatesNewDirectoryPerRunByDefault) {
  for (int i = 0; i < 2; ++i)
    ASSERT_EQ(sandbox.run({"braid", "run", get_deploy_path(), "input=" + charging.input}).status, 0);
  int runs = 0;
  for (const auto& entry : fs::directory_iterator(sandbox.path()))
    runs += read_answers_in(entry) == read_expected(charging);
  EXPECT_EQ(runs, 2);
}

TEST_F(Commands, AcceptsSpecialCharactersInPaths) {
  const std::string out = "it's \"$HOME\" \xff" + std::string(120, 'x');
  const std::string input = sandbox.write("a b=c;\xfe.csv", read_file(charging.input));
  const ProcessResult run = sandbox.run(make_run_command({"input=" + input}, out));
  EXPECT_EQ(run.status, 0) << run.err;
  EXPECT_EQ(read_answers(out), read_expected(charging));
  EXPECT_EQ(read_report(out)["status"], "complete");
}

}  // namespace
}  // namespace braid::test
