#include <gmock/gmock.h>

#include <format>

#include "proto/declarations.h"
#include "runtime/formats/gzip_decoder.h"
#include "tests/runtime/formats/reading.h"
#include "tests/support/sandbox.h"

namespace braid::test {
namespace {

using testing::StartsWith;

const Schema pairs = make_schema({"pairs", {{"a", {}}, {"b", {}}}});

std::string make_rows(int first, int count) {
  std::string text;
  for (int i = first; i < first + count; ++i) text += std::format("{},{}\n", i, i * 7919 % 1000);
  return text;
}

std::string compress(const std::string& program, std::string_view text) {
  Sandbox sandbox;
  const ProcessResult result = sandbox.run({program, "-c", sandbox.write("rows.csv", text)});
  EXPECT_EQ(result.status, 0) << result.err;
  return result.out;
}

// `files` is a Python list of names and contents.
std::string make_zip(const std::string& files) {
  Sandbox sandbox;
  const ProcessResult result = sandbox.run(
      {"python3", "-c",
       "import zipfile\nwith zipfile.ZipFile('a.zip', 'w', zipfile.ZIP_DEFLATED) as z:\n  for name, text in " + files +
           ": z.writestr(name, text)"});
  EXPECT_EQ(result.status, 0) << result.err;
  return read_file(sandbox / "a.zip");
}

// Each single-bit error must be rejected, or else be in a field that does not affect the rows, such as a file's time.
void expect_no_wrong_rows(const std::string& contents, const std::string& expected) {
  ASSERT_EQ(parse_and_format(contents, pairs), expected);
  for (size_t bit = 0; bit < 8 * contents.size(); bit += 3) {
    std::string damaged = contents;
    damaged[bit / 8] ^= 1 << bit % 8;
    const std::string actual = parse_and_format(damaged, pairs);
    EXPECT_TRUE(actual == expected || actual.starts_with("in")) << "bit " << bit << ": " << actual;
  }
}

class Compression : public testing::TestWithParam<std::string> {};

TEST_P(Compression, RejectsCorruptionAndTruncationInAnyMember) {
  const std::string first = compress(GetParam(), make_rows(0, 40));
  const std::string both = first + compress(GetParam(), make_rows(40, 40));
  expect_no_wrong_rows(both, make_rows(0, 80));
  for (size_t size = 1; size < both.size(); ++size) {
    if (size == first.size()) continue;
    EXPECT_THAT(parse_and_format(both.substr(0, size), pairs), StartsWith("in")) << size;
  }
}

TEST_P(Compression, ReadsManyBlocks) {
  const std::string rows = make_rows(0, 100'000);
  const std::string member = compress(GetParam(), rows);
  // libarchive stops at an empty lz4 frame, so such a file is rejected.
  const std::string empty_member = GetParam() == "lz4" ? "" : compress(GetParam(), "");
  EXPECT_TRUE(parse_and_format(member + empty_member + member, pairs) == rows + rows);
}

TEST_P(Compression, ReadsNestedGzipAndNeverMistakesEmptyMemberForEnd) {
  const std::string rows = make_rows(0, 40);
  EXPECT_EQ(parse_and_format(compress("gzip", compress(GetParam(), rows)), pairs), rows);
  EXPECT_EQ(parse_and_format(compress(GetParam(), compress("gzip", rows)), pairs), rows);
  EXPECT_THAT(parse_and_format(compress(GetParam(), "") + compress(GetParam(), rows), pairs),
              testing::AnyOf(rows, StartsWith("in is damaged")));
}

INSTANTIATE_TEST_SUITE_P(Programs, Compression, testing::Values("gzip", "bzip2", "xz", "lz4", "zstd"),
                         [](const auto& info) { return info.param; });

TEST(Gzip, ReadsMembersFromBlocksOfAnySize) {
  const std::string contents = compress("gzip", make_rows(0, 300)) + compress("gzip", make_rows(300, 300));
  for (size_t block_bytes = 1; block_bytes < 40; ++block_bytes) {
    const auto input = make_block_input(contents, block_bytes);
    const BlockReader read_block = decode_gzip("in", [&] { return input->read_block(); });
    std::string text;
    for (std::string_view block; !(block = read_block()).empty();) text += block;
    EXPECT_EQ(text, make_rows(0, 600)) << block_bytes;
  }
}

TEST(Zip, RejectsArchiveWhoseDirectoryListsUnreadEntries) {
  std::string two_files = make_zip("[('a.csv', '1,2'), ('b.csv', '3,4')]");
  two_files[two_files.rfind("PK\3\4")] = 'X';
  EXPECT_THAT(parse_and_format(two_files, pairs), StartsWith("in is damaged"));
  EXPECT_THAT(parse_and_format(make_zip("[('a.csv', '1,2')]") + make_zip("[('b.csv', '3,4')]"), pairs),
              StartsWith("in is damaged"));
}

TEST(Zip, ReadsExactlyOneFile) {
  expect_no_wrong_rows(make_zip("[('größen.csv', '1,2\\n3,4\\n' * 3)]"), "1,2\n3,4\n1,2\n3,4\n1,2\n3,4\n");
  EXPECT_EQ(parse_and_format(make_zip("[('d/', ''), ('d/a.csv', '1,2'), ('__MACOSX/d/._a.csv', 'x')]"), pairs),
            "1,2\n");
  EXPECT_THAT(parse_and_format(make_zip("[('a.csv', '1,2'), ('b.csv', '3,4')]"), pairs),
              StartsWith("in holds more than one file (a.csv and b.csv)"));
  EXPECT_THAT(parse_and_format(make_zip("[('[Content_Types].xml', '<a/>')]"), pairs), StartsWith("in is a workbook"));
}

}  // namespace
}  // namespace braid::test
