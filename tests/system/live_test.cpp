#include <gmock/gmock.h>
#include <netinet/in.h>

#include <format>
#include <fstream>

#include "runtime/os/file_descriptor.h"
#include "tests/support/sandbox.h"
#include "tests/system/own_server.h"

namespace braid::test {
namespace {

using testing::HasSubstr;

// Sums `v` over each second, to standard output.
class Live : public testing::Test {
 protected:
  void start(const std::string& input, const std::string& options = "") {
    sandbox.write("live.yaml", std::format(R"(
schemas:
  row: {{time: t, columns: {{t: epoch(ms), v: integer}}}}
stages:
  in: {{read: "{}", schema: row, {}}}
  sums: {{aggregate: in, over: 1s, lateness: 0s, compute: {{v: sum(v)}}}}
  out: {{merge: sums, write: "-"}}
)",
                                           input, options));
    run = sandbox.start({"braid", "run", "live.yaml", "--out", "run"});
    ASSERT_TRUE(wait_for_output(""));
  }

  testing::AssertionResult wait_for_output(const std::string& rows) {
    if (wait_until([&] { return run->out() == "start,end,v\n" + rows; }, 20'000)) return testing::AssertionSuccess();
    return testing::AssertionFailure() << run->out() << run->err();
  }

  ProcessResult stop() {
    run->process().signal(SIGINT);
    return run->finish();
  }

  Sandbox sandbox;
  std::unique_ptr<Command> run;
};

class Sender {
 public:
  explicit Sender(uint16_t port) {
    const sockaddr_in address{.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    EXPECT_TRUE(wait_until(
        [&] { return connect(socket_.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0; }));
  }
  void send(std::string_view text) const { EXPECT_EQ(write(socket_.get(), text.data(), text.size()), text.size()); }

 private:
  FileDescriptor socket_{socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), "make a socket"};
};

TEST_F(Live, AcceptsMultipleSendersAndWritesPartialResultsOnStop) {
  const uint16_t port = find_free_port();
  start(std::format("tcp:{}", port));
  const Sender steady(port);
  steady.send("t,v\n100,1\n200,2\n1100,4\n13");
  ASSERT_TRUE(wait_for_output("0,1000,3\n"));
  Sender(port).send("v,t\n8,1200\n1,900\n1,2000\n1,20");
  ASSERT_TRUE(
      wait_until([&] { return read_file(sandbox / "run/logs/in.0.log").find("\"1,20\"") != std::string::npos; }));
  // The steady sender has held the watermark, so its row is not late.
  steady.send("00,16\n13000,5\n");
  ASSERT_TRUE(wait_for_output("0,1000,3\n1000,2000,28\n2000,3000,1\n"));

  const ProcessResult stopped = stop();
  EXPECT_EQ(stopped.status, 0);
  EXPECT_THAT(stopped.out, testing::EndsWith("2000,3000,1\n"));
  EXPECT_EQ(read_file(sandbox / "run/sums-partial.csv"), "start,end,v\n13000,14000,5\n");
  EXPECT_THAT(stopped.err, testing::AllOf(HasSubstr("cut lines: 1"), HasSubstr("1 late row is missing")));
  EXPECT_EQ(read_file(sandbox / "run/sums-late.csv"), "t,v\n900,1\n");
}

TEST_F(Live, FollowsFileAcrossRenameAndTruncation) {
  const std::string path = sandbox.write("feed.csv", "t,v\n100,1\n200,2\n");
  const auto append = [](const std::string& file, const char* text) { std::ofstream(file, std::ios::app) << text; };
  start("follow:feed.csv");
  append(path, "1100,4\n1200,");
  ASSERT_TRUE(wait_for_output("0,1000,3\n"));
  std::filesystem::rename(path, path + ".1");
  append(path, "");
  append(path + ".1", "8");
  append(path, "t,v\n2100,16\n");
  ASSERT_TRUE(wait_for_output("0,1000,3\n1000,2000,12\n"));
  sandbox.write("feed.csv", "t,v\n2200,32\n2300,64\n3000,1\n");
  ASSERT_TRUE(wait_for_output("0,1000,3\n1000,2000,12\n2000,3000,112\n"));
  EXPECT_EQ(stop().status, 0);
}

TEST_F(Live, AdvancesWatermarkOnIdleInputIfConfigured) {
  start("-", "quiet: 50ms");
  run->feed("100,1\n200,2\n");
  ASSERT_TRUE(wait_for_output("0,1000,3\n"));
  run->close_input();
  EXPECT_EQ(run->finish().status, 0);
}

}  // namespace
}  // namespace braid::test
