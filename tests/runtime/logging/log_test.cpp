#include "runtime/logging/log.h"

#include <fcntl.h>
#include <gtest/gtest.h>

#include <format>

#include "runtime/logging/log_files.h"
#include "runtime/os/file_descriptor.h"
#include "tests/support/files.h"

namespace braid::test {
namespace {

namespace fs = std::filesystem;

constexpr size_t line_bytes = 100'000;

class Log : public testing::Test {
 protected:
  ~Log() override { dup2(saved_stderr.get(), STDERR_FILENO); }

  fs::path redirect_log(const std::string& name) {
    fs::path path = directory / name;
    fs::create_directories(path.parent_path());
    dup2(FileDescriptor(open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND, 0600), "open a log").get(), STDERR_FILENO);
    return path;
  }

  void log_lines(int count) {
    for (; count > 0; --count) log::info("{} line {}", std::string(line_bytes, 'x'), logged_count++);
  }

  static void read_available(FileFollower& follower, std::string& text) {
    for (std::string chunk; !(chunk = follower.take()).empty();) text += chunk;
  }

  ScratchDirectory directory;
  FileDescriptor saved_stderr{dup(STDERR_FILENO), "keep standard error"};
  int logged_count = 0;
};

TEST_F(Log, RotatesAndIsFollowedWithoutLossOrDuplicates) {
  const fs::path path = redirect_log("logs/roads.0.log");
  FileFollower follower(path);
  std::string followed;
  // The follower reads when the new log is shorter than what it had read of the old, and when it is longer.
  for (const int count : {30, 15, 2, 60, 40}) {
    log_lines(count);
    read_available(follower, followed);
  }
  const std::vector<std::string> lines = split_lines(followed);
  ASSERT_EQ(lines.size(), logged_count);
  for (int i = 0; i < logged_count; ++i) EXPECT_TRUE(lines[i].ends_with(std::format(" line {}", i))) << i;

  const std::string kept = read_file(get_rotated_path(path)) + read_file(path);
  EXPECT_LT(kept.size(), 2 * ((4 << 20) + line_bytes));
  EXPECT_TRUE(followed.ends_with(kept));
  FileFollower late_follower(path);
  std::string contents;
  read_available(late_follower, contents);
  EXPECT_TRUE(contents == kept);
}

TEST_F(Log, DoesNotRotateFileOutsideRunDirectory) {
  const fs::path path = redirect_log("mine.log");
  log_lines(50);
  EXPECT_EQ(split_lines(read_file(path)).size(), 50);
}

}  // namespace
}  // namespace braid::test
