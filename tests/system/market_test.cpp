#include <gmock/gmock.h>

#include <algorithm>

#include "tests/support/sandbox.h"

namespace braid::test {
namespace {

const std::string example = BRAID_SOURCE_DIR "/examples/market/";

std::vector<std::string> split_sorted_lines(std::string_view text) {
  std::vector<std::string> lines = split_lines(text);
  std::ranges::sort(lines);
  return lines;
}

class Market : public testing::Test {
 protected:
  ~Market() override { sandbox.run({example + "shards", "stop", "."}); }

  std::string run_for_stdout(const Arguments& command, std::string_view input = "") {
    const ProcessResult run = sandbox.run(command, input);
    EXPECT_EQ(run.status, 0) << run.err;
    return run.out;
  }

  Sandbox sandbox;
};

TEST_F(Market, MatchesPlainSqlWithOneAndFiveWorkers) {
  run_for_stdout({example + "make-data", ".", "100000"});
  const std::string servers = split_lines(run_for_stdout({example + "shards", "start", "."})).at(0);

  std::string expected;
  const std::string table =
      run_for_stdout({"mariadb", "--no-defaults", "--socket=" + servers.substr(0, servers.find(',')),
                      "--default-character-set=utf8mb4", "--local-infile", "--batch", "market"},
                     read_file(example + "question.sql"));
  for (size_t start = 0, end = 0; start < table.size(); start = end + 1) {
    end = table.find_first_of("\t\n", start);
    const std::string field = table.substr(start, end - start);
    expected += (field.find(',') == std::string::npos ? field : '"' + field + '"') + (table[end] == '\t' ? ',' : '\n');
  }
  ASSERT_GT(split_lines(expected).size(), 100);

  for (const std::string workers : {"1", "5"}) {
    run_for_stdout({"braid", "run", example + "market.yaml", "input=trades.csv", "servers=" + servers,
                    "workers=" + workers, "--out", workers});
    EXPECT_EQ(split_sorted_lines(read_file(sandbox / workers / "unusual.csv")), split_sorted_lines(expected))
        << workers << " workers";
    EXPECT_EQ(read_file(sandbox / workers / "minutes-late.csv"), "time,symbol,price,size\n");
  }
}

}  // namespace
}  // namespace braid::test
