#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include <array>
#include <fstream>

#include "tests/system/runs.h"

namespace braid::test {
namespace {

// The maximum time from a failure to the end of the run.
constexpr int failure_timeout_ms = 2000;

class Failures : public Runs {
 protected:
  std::unique_ptr<Command> start_with_history() { return start_live({"history=" + with_history.history}); }
};

TEST_F(Failures, ReportsBadRowWithFileAndLine) {
  for (const std::filesystem::path& input : list_invalid_inputs()) {
    const ProcessResult run = sandbox.run(make_run_command({"input=" + input.string(), "--overwrite"}));
    EXPECT_EQ(run.status, 1) << input;
    EXPECT_THAT(run.err, testing::StartsWith(input.string() + ":3: "));
    EXPECT_EQ(read_report()["status"], "failed");
    EXPECT_THAT(read_report()["failure"].get<std::string>(), HasSubstr(":3: "));
  }
}

TEST_F(Failures, ReportsBadHistoryRowWithFileAndLine) {
  const std::string history = sandbox.write("history.csv", "1,1,0,5\n1,99,0,5\n");
  const ProcessResult run = sandbox.run(make_run_command({"input=" + with_history.input, "history=" + history}));
  EXPECT_EQ(run.status, 1);
  EXPECT_THAT(run.err, HasSubstr("history.csv:2: Day is 99"));
}

TEST_F(Failures, FailsOnBadRowWhilePipeIsOpen) {
  const std::unique_ptr<Command> run = start_live();
  run->feed(read_file(list_invalid_inputs().front()));
  EXPECT_EQ(run->finish().status, 1);
}

TEST_F(Failures, FailsAndReportsKilledNode) {
  for (const std::string node : {"events.0", "by_xway.0", "roads.1", "history.0", "spent.0", "tolls.0"}) {
    const std::unique_ptr<Command> run = start_with_history();
    kill(get_node_pid(node), SIGKILL);
    const ProcessResult end = run->finish(failure_timeout_ms);
    EXPECT_EQ(end.status, 1);
    EXPECT_THAT(end.err, HasSubstr(node + " was killed by signal 9"));
    EXPECT_THAT(end.err, HasSubstr("out/logs/" + node + ".log"));
    EXPECT_EQ(read_report()["status"], "failed");
    EXPECT_THAT(sandbox.processes(), IsEmpty());
    std::filesystem::remove_all(sandbox / "out");
  }
}

TEST_F(Failures, LogsStackTraceOnCrash) {
  const std::unique_ptr<Command> run = start_live();
  kill(get_node_pid("roads.0"), SIGSEGV);
  EXPECT_THAT(run->finish().err, HasSubstr("roads.0 was killed by signal 11"));
  EXPECT_THAT(read_file(sandbox / "out/logs/roads.0.log"),
              testing::AllOf(HasSubstr("braid::NodeLoop::"), HasSubstr("node_loop.cpp:")));
}

TEST_F(Failures, FailsWhenHostProcessIsKilled) {
  const std::unique_ptr<Command> run = start_with_history();
  kill(get_process_id(std::string("braid\0host", 10)), SIGKILL);
  EXPECT_THAT(run->finish(failure_timeout_ms).err, HasSubstr("braid host"));
  EXPECT_TRUE(wait_until([&] { return sandbox.processes().empty(); }, failure_timeout_ms));
}

TEST_F(Failures, LeavesNoProcessesWhenCoordinatorIsKilled) {
  const std::unique_ptr<Command> run = start_with_history();
  ASSERT_GT(get_process_id("--datadir"), 0);
  run->process().signal(SIGKILL);
  EXPECT_TRUE(wait_until([&] { return sandbox.processes().empty(); }, failure_timeout_ms));
  EXPECT_THAT(sandbox.run({"braid", "stop", "--run", "out"}).err, HasSubstr("no run is active in out"));
}

TEST_F(Failures, SigintDrainsRowsAlreadyRead) {
  const std::unique_ptr<Command> run = start_with_history();
  feed(*run, with_history);
  kill(-run->process().pid(), SIGINT);
  EXPECT_EQ(run->finish().status, 0) << run->err();
  EXPECT_EQ(read_report()["status"], "stopped");
  EXPECT_EQ(read_answers(), read_expected(with_history));
}

TEST_F(Failures, ReportsBlockingNodeAndAbortsOnSecondSigint) {
  const std::unique_ptr<Command> run = start_live();
  kill(get_node_pid("roads.1"), SIGSTOP);
  run->process().signal(SIGINT);
  EXPECT_TRUE(wait_until([&] { return run->err().find("waiting for roads.1") != std::string::npos; }));
  run->process().signal(SIGINT);
  EXPECT_EQ(run->finish(failure_timeout_ms).status, 1);
  EXPECT_EQ(read_report()["status"], "failed");
}

TEST_F(Failures, SigintStopsRunDuringStartup) {
  const std::unique_ptr<Command> run = sandbox.start(make_run_command({"input=-", "--hold", "tolls"}));
  ASSERT_TRUE(wait_until([&] { return sample_top()["phase"] == "starting"; }));
  run->process().signal(SIGINT);
  EXPECT_EQ(run->finish(failure_timeout_ms).status, 0);
  EXPECT_EQ(read_report()["status"], "stopped");
}

// Makes pidfd_open fail as on Linux before 5.3, in the calling thread and its children.
bool disable_pidfd_open() {
  std::array<sock_filter, 4> filter{{BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
                                     BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_pidfd_open, 0, 1),
                                     BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS),
                                     BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)}};
  const sock_fprog program{filter.size(), filter.data()};
  return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0;
}

TEST_F(Failures, ReportsMissingPidfdOpen) {
  const Arguments command = Arguments{"env",
                                      "TMPDIR=" + sandbox.path().string(),
                                      "timeout",
                                      "--signal=KILL",
                                      "60",
                                      std::string(BRAID_BIN_DIR) + "/braid",
                                      "run",
                                      get_deploy_path(),
                                      "input=" + charging.input,
                                      "--out",
                                      sandbox / "out"};
  const auto run_filtered = [&] {
    if (disable_pidfd_open()) replace_process(command);
  };
  EXPECT_EXIT(run_filtered(), testing::ExitedWithCode(1), "pidfd_open failed: .*; use Linux 5.3 or later");
  EXPECT_EQ(read_report()["status"], "failed");
}

// The run's directory is a small tmpfs, in a mount namespace of the test's own.
class FullDisk : public Runs {
 protected:
  void SetUp() override {
    std::filesystem::create_directory(sandbox / "out");
    if (unshare(CLONE_NEWNS) != 0 || mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) != 0) {
      GTEST_SKIP() << "mounting a tmpfs needs root";
    }
    ASSERT_EQ(mount("tmpfs", (sandbox / "out").c_str(), "tmpfs", 0, "size=256k"), 0);
  }
  ~FullDisk() override { umount2((sandbox / "out").c_str(), MNT_DETACH); }
};

TEST_F(FullDisk, IsReportedAsFailedAndTheRunResumes) {
  const Arguments input{"input=generate:xways=1,minutes=10"};
  const ProcessResult run = sandbox.run(make_run_command(input));
  EXPECT_EQ(run.status, 1);
  EXPECT_THAT(run.err, HasSubstr("No space left on device"));
  ASSERT_EQ(read_report()["status"], "failed");
  EXPECT_THAT(read_report()["failure"].get<std::string>(), HasSubstr("No space left on device"));

  ASSERT_EQ(mount(nullptr, (sandbox / "out").c_str(), nullptr, MS_REMOUNT, "size=64m"), 0);
  ASSERT_EQ(sandbox.run({"braid", "resume", "out"}).status, 0);
  ASSERT_EQ(sandbox.run(make_run_command(input, "reference")).status, 0);
  EXPECT_TRUE(read_answers() == read_answers("reference"));
}

TEST_F(FullDisk, FailsRunIfFinalReportDoesNotFit) {
  const std::unique_ptr<Command> run = start_live();
  std::ofstream(sandbox / "out/filler") << std::string(1 << 20, 'x');
  run->close_input();
  EXPECT_EQ(run->finish().status, 1);
  EXPECT_EQ(read_report()["status"], "failed");
}

}  // namespace
}  // namespace braid::test
