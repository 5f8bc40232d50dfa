#include <absl/strings/str_replace.h>
#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <format>
#include <random>

#include "tests/runtime/formats/reading.h"
#include "tests/support/cases.h"
#include "tests/support/random_traffic.h"

namespace braid::test {
namespace {

const Schema& get_history_schema() { return lr::toll_history::schema(); }

std::string repeat_text(std::string_view text, int times) {
  std::string all;
  while (times-- > 0) all += text;
  return all;
}

// Calls `test` with each instruction set that this processor has.
template <class Test>
void with_each_instruction_set(Test test) {
  for (int64_t targets = hwy::SupportedTargets(); targets != 0; targets &= targets - 1) {
    const int64_t target = targets & -targets;
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    hwy::GetChosenTarget().Update(target);
    test();
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST(Csv, RoundTripsRandomTraffic) {
  for (uint64_t seed = 0; seed < 12; ++seed) {
    const std::string text(CsvFormatter().format(RandomTraffic(seed).events));
    with_each_instruction_set([&] { ASSERT_EQ(parse_and_format(text), text) << "seed " << seed; });
  }
}

TEST(Csv, ReadsRandomTrafficWithAnyLineLength) {
  const std::string text(CsvFormatter().format(RandomTraffic(1).events));
  for (const char* separator : {", ", ".0,", ".00 ;", ".00   ,  "}) {
    const std::string variant = absl::StrReplaceAll(text, {{",", separator}});
    with_each_instruction_set([&] { ASSERT_TRUE(parse_and_format(variant) == text) << separator; });
  }
}

TEST(Csv, ValidatesAllOfLongLineWithCachedShape) {
  const std::string good = "1.0" + std::string(70, ' ') + ",69.0,1.0,17.0\n";
  for (const auto& [from, to, cause] :
       std::vector<std::array<std::string, 3>>{{"69.0", "71.0", "Day is 71.0; it must be 0 to 70"},
                                               {"17.0", "17.5", "Toll is \"17.5\"; it must be an integer"},
                                               {"69.0", "1e+2", "Day is 1e+2; it must be 0 to 70"},
                                               {"17.0", "1e-1", "Toll is \"1e-1\"; it must be an integer"},
                                               {"17.0", "17x0", "Toll is \"17x0\"; it must be an integer"}}) {
    const std::string text = repeat_text(good, 300) + absl::StrReplaceAll(good, {{from, to}}) + repeat_text(good, 9);
    with_each_instruction_set(
        [&, cause = cause] { EXPECT_EQ(parse_and_format(text, get_history_schema()), "in:301: " + cause); });
  }
}

TEST(Csv, Rejects32BitOverflowWithCachedShape) {
  const std::string good = repeat_text("4200000000,1,0,17\n4294967295,1,0,17\n", 150);
  with_each_instruction_set([&] {
    EXPECT_TRUE(parse_and_format(good, get_history_schema()) == good);
    for (const std::string vid : {"4294967296", "4299999999", "4300000000", "8589934592"}) {
      EXPECT_EQ(parse_and_format(std::format("{0}{1},1,0,17\n{0}", good, vid), get_history_schema()),
                "in:301: VID is " + vid + "; it must be 0 to 4294967295");
    }
  });
}

TEST(Csv, RoundTripsNumbersOfEveryLength) {
  std::mt19937_64 random(1);
  std::string text;
  for (int i = 0; i < 100'000; ++i) {
    text += std::format("{},{},{},{}\n", random() >> 32 >> random() % 32, random() % 71,
                        random() % 65536 >> random() % 16, static_cast<int64_t>(random()) >> random() % 64);
  }
  text += "4294967295,70,65535,-9223372036854775808\n0,0,0,9223372036854775807\n1,1,1,100000000\n";
  with_each_instruction_set([&] { ASSERT_TRUE(parse_and_format(text, get_history_schema()) == text); });
  EXPECT_TRUE(parse_and_format(text + text, get_history_schema(), {.parse_threads = 3}) == text + text);
}

TEST(Csv, ReadsDialectVariantsAsSameRows) {
  const std::string clean = repeat_text("158,1,0,17\n7,69,12,-3\n", 20);
  const auto replaced = [&](const char* from, const char* to) { return absl::StrReplaceAll(clean, {{from, to}}); };
  for (const std::string& variant :
       {replaced("\n", "\r\n"), replaced("\n", "\r"), replaced(",", ";"), replaced(",", "\t"), replaced(",", " , "),
        replaced("\n", ",\n"), replaced("\n", "\n\n,,,\n \n"), replaced("158", "\"158\""), replaced("17", "+017.0"),
        replaced("158", "1.58e+02"),
        repeat_text("1.580000000000000000e+02,1E+00,0E+00,1.7E1\n7e+00,69,1.2e1,-3.0e0\n", 20), "\xef\xbb\xbf" + clean,
        clean.substr(0, clean.size() - 1), "Tolls of 2027\n" + clean, replaced("158,", "VID,Day,XWay,Toll\n158,"),
        replaced("158,", "car,day,road,paid\n158,"), "VID,Day,XWay,Toll\n" + clean,
        "Tolls, 2027-01-02\n\nvehicle;day;road;paid\n" + clean,
        "toll,xway,DAY,Vid\n" + repeat_text("17,0,1,158\n-3,12,69,7\n", 20)}) {
    EXPECT_EQ(parse_and_format(variant, get_history_schema()), clean) << variant.substr(0, 60);
  }
}

TEST(Csv, AcceptsEmptyFileAndRejectsNonCsvFile) {
  for (const char* empty : {"", "\n\n", "\xef\xbb\xbf", "VID,Day,XWay,Toll\n"})
    EXPECT_EQ(parse_and_format(empty, get_history_schema()), "");
  EXPECT_EQ(parse_and_format("Dear reader\n", get_history_schema()),
            "in: there is text but no rows; a row is 4 integers");
  EXPECT_EQ(parse_and_format("1 2 3 4\n", get_history_schema()), "in:1: the row has 1 field; it must have 4");
  EXPECT_EQ(
      parse_and_format(std::string("\xff\xfe"
                                   "1\0,\0",
                                   6),
                       get_history_schema()),
      "in:1: this is not plain text; if it is UTF-16 or a workbook, save it as CSV in UTF-8, or set encoding: utf-16");
}

TEST(Csv, RejectsMalformedFirstRowInsteadOfSkippingIt) {
  EXPECT_EQ(parse_and_format("l58,1,0,17\n", get_history_schema()), "in:1: VID is \"l58\"; it must be an integer");
  EXPECT_EQ(parse_and_format("l58 1 0 17\n158,1,0,17\n", get_history_schema()),
            "in:1: the row has 1 field; it must have 4");
  EXPECT_EQ(parse_and_format("158,a,b,c\n", get_history_schema()), "in:1: Day is \"a\"; it must be an integer");
  EXPECT_EQ(parse_and_format("Day,car,road,Toll\n1,2,3,4\n", get_history_schema()),
            "in:1: the header has Day as field 1; the fields must be VID,Day,XWay,Toll, and no others");
}

TEST(Csv, ReportsLineAndCauseOfEachRejectedFile) {
  const std::map<std::string, std::string> causes{
      {"empty-vid", "VID is empty; it must be an integer"},
      {"extra-field", "the row has 16 fields; it must have 15"},
      {"fractional-speed", "Spd is \"20.5\"; it must be an integer"},
      {"lane-7", "Lane is 7; it must be 0 to 4"},
      {"not-a-number", "VID is \"11O\"; it must be an integer"},
      {"segment-250", "Seg is 250; it must be at most 100"},
      {"short-row", "the row has 8 fields; it must have 15"},
      {"time-goes-back", "Time goes back from 5 to 4; rows must be in time order"},
      {"unknown-type", "Type is 7; it must be one of 0, 2, 3, 4"},
      {"vid-overflows", "VID is 18446744073709551726; it must be 0 to 4294967295"}};
  for (const std::filesystem::path& file : list_invalid_inputs())
    EXPECT_EQ(parse_and_format(read_file(file)), "in:3: " + causes.at(file.stem()));
}

// Each bad line has the shape of the good ones around it, so only the vector code's own checks can catch it.
TEST(Csv, RejectsBadLineWithCachedShape) {
  const std::string good = "0,15,4000000000,-100,10000,1,1,100,-2000000000,1,1,1,1,1,1\n";
  for (const auto& [from, to, cause] : std::vector<std::array<std::string, 3>>{
           {"0,15", "1,15", "Type is 1; it must be one of 0, 2, 3, 4"},
           {"0,15", "0,14", "Time goes back from 15 to 14; rows must be in time order"},
           {"4000000000", "4294967296", "VID is 4294967296; it must be 0 to 4294967295"},
           {"4000000000", "8589934593", "VID is 8589934593; it must be 0 to 4294967295"},
           {"-100", "-129", "Spd is -129; it must be -128 to 127"},
           {"-100", "x100", "Spd is \"x100\"; it must be an integer"},
           {",10000,", ",65536,", "XWay is 65536; it must be 0 to 65535"},
           {"1,1,100", "5,1,100", "Lane is 5; it must be 0 to 4"},
           {"1,1,100", "1,2,100", "Dir is 2; it must be 0 to 1"},
           {"1,1,100", "1,1,101", "Seg is 101; it must be at most 100"},
           {"-2000000000", "-2147483649", "Pos is -2147483649; it must be -2147483648 to 2147483647"}}) {
    const std::string text =
        "\n" + repeat_text(good, 300) + "\n" + absl::StrReplaceAll(good, {{from, to}}) + repeat_text(good, 9);
    with_each_instruction_set([&, cause = cause] { EXPECT_EQ(parse_and_format(text), "in:303: " + cause); });
  }
}

TEST(Csv, CountsLinesAcrossBlocksAndThreads) {
  const std::string text =
      "title\n" + repeat_text("4,1,1,1,1,1,1,1,1,1,5,5,0,0,1\r\n\r\n", 200'000) + "4,1,1,1,1,1,1,1,1,1,5,6,0,9,1\n";
  for (const unsigned threads : {1, 4}) {
    EXPECT_EQ(parse_and_format(text, lr::events::schema(), {.parse_threads = threads}),
              "in:400002: DOW is 0; it must be 1 to 7 unless Sinit equals Send");
  }
}

TEST(Csv, AcceptsAnyIntegerInUnusedFieldAndNegativeSegment) {
  EXPECT_EQ(parse_and_format("0,1,2,3,4,0,1,-99999999999999999999,7,99999999999999999999,0,0,0,0,0\n"),
            "0,1,2,3,4,0,1,-1,7,-1,-1,-1,-1,-1,-1\n");
}

TEST(Csv, RejectsOverlongLine) {
  EXPECT_EQ(parse_and_format("1,1,1,1\n" + std::string(5 << 20, ' ') + "1,1,1,1\n", get_history_schema()),
            "in:2: the line is longer than 1048576 bytes");
}

TEST(CsvFormatter, RoundsEmitTimeUp) {
  Multiarray rows(lr::expenditures::schema());
  rows.push_back(7, 1U, int64_t{0});
  rows.push_back(INT32_MAX, 1U, int64_t{0});
  CsvFormatter formatter;
  EXPECT_EQ(formatter.format(rows, 0, 2, {1005, 3}), "3,7,8.005,1,0\n3,2147483647,2147483648.005,1,0\n");
  EXPECT_EQ(formatter.format(rows, 0, 1, {1901, 1}), "3,7,9.0,1,0\n");
  EXPECT_EQ(formatter.format(rows, 0, 1, {1, 0}), "3,7,8,1,0\n");
}

}  // namespace
}  // namespace braid::test
