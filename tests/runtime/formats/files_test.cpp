#include <gtest/gtest.h>

#include <format>

#include "runtime/formats/packed/packed_file.h"
#include "runtime/replay/batcher.h"
#include "tests/runtime/formats/reading.h"
#include "tests/support/errors.h"
#include "tests/support/random_traffic.h"

namespace braid::test {
namespace {

std::string encode_packed_file(const Multiarray& rows) {
  return encode_packed_header(rows.schema()) + encode_packed_block(rows) + encode_packed_trailer();
}

TEST(PackedFile, RoundTripsRows) {
  const Multiarray rows = RandomTraffic(1).events;
  EXPECT_EQ(parse_and_format(encode_packed_file(rows)), CsvFormatter().format(rows));
}

TEST(PackedFile, ReadsVersion1File) {
  EXPECT_EQ(parse_and_format(read_file(BRAID_SOURCE_DIR "/tests/runtime/formats/version-1.packed")),
            read_file(BRAID_SOURCE_DIR "/tests/cases/daily-expenditure/input.csv"));
}

TEST(PackedFile, DetectsCorruptionAndTruncation) {
  const std::string contents = encode_packed_file(RandomTraffic(1).events.slice(0, 3));
  for (size_t offset = 8; offset < contents.size(); ++offset) {
    std::string damaged = contents;
    damaged[offset] ^= 1;
    EXPECT_TRUE(parse_and_format(damaged).starts_with("in is ")) << offset;
    EXPECT_TRUE(parse_and_format(contents.substr(0, offset)).starts_with("in is truncated")) << offset;
  }
  EXPECT_EQ(parse_and_format(contents, lr::toll_history::schema()), "in is a packed file, but not of lr.toll_history");
}

TEST(PackedFile, ValidatesRowsLikeCsv) {
  Multiarray rows = RandomTraffic(3).events;
  ASSERT_GT(rows.size(), 70);
  rows[lr::events::type][70] = lr::events::position_report;
  rows[lr::events::lane][70] = 9;
  EXPECT_EQ(parse_and_format(encode_packed_file(rows)), "in: row 71: Lane is 9; it must be 0 to 4");
  rows[lr::events::type][50] = 1;
  EXPECT_EQ(parse_and_format(encode_packed_file(rows)), "in: row 51: Type is 1; it must be one of 0, 2, 3, 4");
}

TEST(InputFile, ReportsPathOfUnreadableFile) {
  EXPECT_EQ(get_error_message([] { open_rows("/no/such.csv", lr::events::schema()); }),
            "cannot read /no/such.csv: No such file or directory");
}

// Balance requests, from pairs of time and vehicle.
std::string format_requests(std::initializer_list<std::pair<int, int>> rows) {
  std::string text;
  for (const auto& [time, vid] : rows) text += std::format("2,{},{},-1,-1,-1,-1,-1,-1,0,-1,-1,-1,-1,-1\n", time, vid);
  return text;
}

TEST(MergedFiles, AreOrderedByTimeThenByFile) {
  const ScratchDirectory directory;
  const std::vector paths{directory.write("a", format_requests({{1, 1}, {5, 2}, {5, 3}})), directory.write("b", ""),
                          directory.write("c", format_requests({{0, 4}, {1, 5}, {5, 6}, {9, 7}}))};
  EXPECT_EQ(read_as_csv(*open_rows(paths, lr::events::schema())),
            format_requests({{0, 4}, {1, 1}, {1, 5}, {5, 2}, {5, 3}, {5, 6}, {9, 7}}));
}

std::vector<std::vector<uint32_t>> get_vids_by_batch(const Batcher::Settings& settings) {
  const ScratchDirectory directory;
  const auto source =
      open_rows(directory.write("in", format_requests({{0, 1}, {1, 2}, {1, 3}, {2, 4}, {3, 5}})), lr::events::schema());
  Batcher batcher(*source, lr::events::schema(), settings);
  std::vector<std::vector<uint32_t>> batches;
  while (batcher.fill() && !batcher.get_batch().empty()) {
    const Multiarray rows = batcher.take();
    batches.emplace_back(rows[lr::events::vid].begin(), rows[lr::events::vid].end());
  }
  return batches;
}

TEST(Batcher, SplitsByRowCountAndBySecondWhenPaced) {
  using Batches = std::vector<std::vector<uint32_t>>;
  EXPECT_EQ(get_vids_by_batch({2}), (Batches{{1, 2}, {3, 4}, {5}}));
  EXPECT_EQ(get_vids_by_batch({9, {}, 2}), (Batches{{1, 2, 3}, {4}, {5}}));
  EXPECT_EQ(get_vids_by_batch({3, {2, {{"VID", 10}, {"XWay", 1}, {"QID", 1}}}, 0}),
            (Batches{{1, 11}, {2, 3, 12}, {13}, {4, 14}, {5, 15}}));
}

}  // namespace
}  // namespace braid::test
