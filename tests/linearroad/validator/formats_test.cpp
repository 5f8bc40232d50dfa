#include <unistd.h>

#include <format>

#include "tests/linearroad/validator/judging.h"

namespace braid::lr::validator {
namespace {

// Two vehicles stop in segment 7 of expressway 2, westbound, and two others are warned of it in the same second.
class Formats : public ValidatorTest {
 protected:
  void SetUp() override {
    std::string input;
    for (const int time : {0, 30, 60, 90}) {
      for (const int vid : {1, 2}) input += std::format("0,{},{},0,2,1,1,7,500,0,0,0,0,0,0\n", time, vid);
    }
    for (const int vid : {3, 4}) input += std::format("0,120,{},30,2,1,1,8,900,0,0,0,0,0,0\n", vid);
    options.inputs = {directory.write("input.csv", input + "2,120,3,0,0,0,0,0,0,77,0,0,0,0,0\n")};
  }

  static Lines with_tolls(Lines others) {
    others.insert(others.end(), {"0,1,0,0,-1,0", "0,2,0,0,-1,0", "0,3,120,120,-1,0", "0,4,120,120,-1,0"});
    return others;
  }
  std::string validate_with_toll(const std::string& line) {
    Lines lines = original;
    lines.back() = line;
    const std::string error_message = get_error(lines);
    return error_message == "no error" ? summarize_faults(lines) : error_message;
  }

  const Lines original = with_tolls({"1,120,120,3,7", "1,120,120,4,7", "2,120,120,77,120,0"});
  const Lines walmart = with_tolls({"1,120,120,2,7,1,3", "1,120,120,2,7,1,4", "2,120,120,120,77,0"});
  const Lines paper = with_tolls({"1,120,120,7", "1,120,120,7", "2,120,120,120,77,0"});
};

TEST_F(Formats, ParsesEachLayoutAndSuggestsLayoutOnMismatch) {
  const std::map<std::string, Lines> layouts{{"original", original}, {"walmart", walmart}, {"paper", paper}};
  for (const auto& [name, lines] : layouts) {
    for (const std::string_view configured : layout_names) {
      options.layout = configured;
      if (configured == name) {
        EXPECT_EQ(summarize_faults(lines), "");
      } else {
        EXPECT_THAT(get_error(lines), testing::AllOf(HasSubstr("answers.csv:1:"), HasSubstr("try --layout " + name)));
      }
    }
  }
}

TEST_F(Formats, DetectsLayoutMismatchFromBalances) {
  options.queries = {2};
  EXPECT_THAT(get_error(walmart), HasSubstr("try --layout walmart"));
  options.layout = "paper";
  EXPECT_THAT(get_error(original), HasSubstr("try --layout original"));
}

TEST_F(Formats, ValidatesWalmartRoadColumnsInEveryCopy) {
  options.layout = "walmart";
  options.queries = {1};
  options.multiply = 2;
  Lines lines{"1,120,120,2,7,1,3", "1,120,120,2,7,1,4", "1,120,120,5,7,1,8", "1,120,120,5,7,1,9"};
  EXPECT_EQ(summarize_faults(lines), "");
  lines.back() = "1,120,120,2,7,0,9";
  const auto columns = validate_lines(lines).queries[accident_query].columns;
  EXPECT_EQ(columns.at("XWay").min_difference, -3);
  EXPECT_EQ(columns.at("Dir").min_difference, -1);
}

TEST_F(Formats, CountsPaperAlertsBySegment) {
  options.layout = "paper";
  options.queries = {1};
  options.multiply = 2;
  EXPECT_EQ(summarize_faults(Lines(4, "1,120,120,7")), "");
  EXPECT_EQ(summarize_faults(Lines(3, "1,120,120,7")), "1 missing accidents");
  EXPECT_EQ(summarize_faults(Lines(5, "1,120,120,7")), "1 repeated accidents");
  EXPECT_EQ(summarize_faults({"1,120,120,8"}), "4 missing accidents, 1 extra accidents");
}

TEST_F(Formats, ParsesCustomColumns) {
  options.queries = {1};
  options.columns = {"1,seg, _,VID,Emit,Time"};
  EXPECT_EQ(summarize_faults({"1,7,55,3,121,120", "1,7,56,4,121,120"}), "");
  EXPECT_EQ(summarize_faults({"Type,Seg,Task,VID,Emit,Time", "1,7,sink 2,3,121,120", "1,7,,4,121,120"}), "");
  EXPECT_THAT(get_error({"1,7,sink 2,three,121,120"}), HasSubstr("has a column that is not a number"));
  options.columns = {"VID,Seg,Time"};
  EXPECT_THAT(get_error({}), HasSubstr("--emit none"));
  options.emit = EmitFormat::none;
  EXPECT_EQ(summarize_faults({"3,7,120", "4,6,120"}), "1 wrong accidents");
  EXPECT_THAT(format_verdict(validate_lines({"3,7,120", "4,7,120"})), HasSubstr("timeliness not judged (queries 1;"));
  for (const auto& [list, cause] : std::map<std::string, std::string>{{"1,Time,Lav", "no column \"Lav\""},
                                                                      {"1,VID,Seg", "needs Time"},
                                                                      {"0,Time,Toll", "needs VID"},
                                                                      {"1,Time,Time", "twice"},
                                                                      {"7,Time", "begin with the type"}}) {
    options.columns = {list};
    EXPECT_THAT(get_error({}), HasSubstr(cause));
  }
}

TEST_F(Formats, AcceptsAnyLineEndingAndLongLogLines) {
  const std::string log_line(200'000, 'x');
  for (const char* end : {"\n", "\r\n", "\r"}) {
    std::string text = "\xef\xbb\xbf";
    for (const std::string& line : original) text += line + end + log_line + end;
    options.answers = {directory.write("ends.csv", text)};
    EXPECT_TRUE(validate(options).has_passed());
    options.answers = {directory.write("ends.csv", text + "0,4,120")};
    EXPECT_THAT(test::get_error_message([&] { validate(options); }), HasSubstr("ends.csv:15: "));
  }
  EXPECT_THAT(get_error({std::string(2 << 20, 'x')}), HasSubstr("answers.csv:1: the line is too long"));
}

TEST_F(Formats, ParsesIrregularLinesLeniently) {
  for (const char* line :
       {"0,4,120,120,-1,0\r", "0,4,120.0,120.25,-1.0,0.0", "0, 4, 120, 120, -1, 0", "0\t4\t120\t120\t-1\t0",
        "0;4;120;120;-1;0", "0;4;120;120,25;-1;0", "\"0\",\"4\",\"120\",\"120\",\"-1\",\"0\"",
        "\xEF\xBB\xBF\"0\",4,120,120,-1,0", "3> (0,4,120,120,-1,0)",
        "2016-03-01 12:00:00,123 INFO Tolls: 0,4,120,120,-1,0", "12:00:01,0,4,120,120,-1,0", "INFO,0,4,120,120,-1,0",
        "0,4,1.2E2,1.2E2,-1,0", "0,4,120,120,-1,0,", "0,000000000000000004,120,120,-1,0",
        "Type,VID,Time,Emit,Lav,Toll\n\n12:00:00,123 INFO started\n0,4,120,120,-1,0"}) {
    EXPECT_EQ(validate_with_toll(line), "") << line;
  }
}

TEST_F(Formats, RejectsMalformedLines) {
  for (const char* line : {"0,4,120,120,-1", "0,4,120,120,-1,0,0", "0,4,120,120,-1,zero", "0,4,120,120,(1),0",
                           "0,4,,120,120,-1,0", "0,4.5,120,120,-1,0", "0,null,120,120,-1,0", "0,4,120,null,-1,0",
                           "5,4,120,120,-1,0", "10,4,120,120,-1,0", "-0.5,4,120,120,-1,0", "0,4,-120,120,-1,0",
                           "0,4,120,120,-1,x0", "0,4,120,120,-1,99999999999999999999", "0,4"}) {
    EXPECT_THAT(validate_with_toll(line), HasSubstr("answers.csv:7: ")) << line;
  }
}

TEST_F(Formats, ReportsFractionalValueAsWrong) {
  Lines lines = original;
  lines.back() = "0,4,120,120,-0.75,0";
  EXPECT_THAT(format_verdict(validate_lines(lines)), HasSubstr("Lav differs in 1, always by +0.25"));
  EXPECT_EQ(validate_with_toll("0,4,120,120,-1.5,0"), "1 wrong tolls");
  EXPECT_EQ(validate_with_toll("0,4,120,120,-1,null"), "1 wrong tolls");
}

TEST_F(Formats, ParsesEachEmitFormat) {
  options.queries = {2};
  EXPECT_THAT(get_error({"2,120,35,77,120,0"}), HasSubstr("--emit latency-ms"));
  const auto response_ms = [&](EmitFormat meaning, const std::string& emit) {
    options.emit = meaning;
    return validate_lines({"2,120," + emit + ",77,120,0"}).queries[balance_query].slowest_ms;
  };
  EXPECT_EQ(response_ms(EmitFormat::seconds, "120.035"), 35);
  EXPECT_EQ(response_ms(EmitFormat::seconds, "120.1"), 100);
  EXPECT_EQ(response_ms(EmitFormat::milliseconds, "120035"), 35);
  EXPECT_EQ(response_ms(EmitFormat::latency_s, "0.035"), 35);
  EXPECT_EQ(response_ms(EmitFormat::latency_ms, "34.2"), 35);
  EXPECT_THAT(get_error({"2,120,-1,77,120,0"}), HasSubstr("negative latency"));
  EXPECT_EQ(format_verdict_minutes_csv(validate_lines({"2,120,5001,77,120,0"})),
            "output,minute,rows,late,p50_ms,p99_ms,max_ms\nbalances,2,1,1,5001,5001,5001\n");
}

TEST_F(Formats, RejectsUnjudgedAnswersWithoutQueriesOption) {
  Lines lines = original;
  lines.emplace_back("3,120,120,5,0");
  EXPECT_THAT(get_error(lines), HasSubstr("give --history"));
  options.queries = {0, 1};
  EXPECT_THAT(format_verdict(validate_lines(lines)), testing::AllOf(HasSubstr("PASS"), HasSubstr("queries 0,1;")));
  options.queries = {4};
  EXPECT_THAT(get_error(lines), HasSubstr("needs --segment-history"));
}

TEST_F(Formats, ReadsNestedDirectoriesAndCompressedFiles) {
  std::filesystem::create_directories(directory / "a/b");
  directory.write("a/part-0", join_lines({original.begin(), original.end() - 1}));
  ASSERT_EQ(std::system(("gzip '" + directory.write("a/b/part-1", original.back()) + "'").c_str()), 0);
  for (const char* other : {"a/_SUCCESS", "a/.part-0.crc", "report.json", "minutes.csv"})
    directory.write(other, "[1,2,3,4]");
  std::filesystem::create_directory_symlink(directory.path(), directory / "a/loop");
  options.answers = {directory.path(), directory / "a/part-0"};
  EXPECT_TRUE(validate(options).has_passed());
}

TEST_F(Formats, ListsFaultsFromPipedInputAndAnswers) {
  const auto write_to_pipe = [](const std::string& text) {
    std::array<int, 2> ends{};
    EXPECT_EQ(pipe(ends.data()), 0);
    EXPECT_EQ(write(ends[1], text.data(), text.size()), std::ssize(text));
    close(ends[1]);
    return std::format("/dev/fd/{}", ends[0]);
  };
  options.inputs = {write_to_pipe(test::read_file(options.inputs.front()))};
  options.answers = {write_to_pipe(join_lines({original.begin() + 1, original.end()}))};
  EXPECT_EQ(validate(options).queries[accident_query].missing.count, 1);
}

TEST_F(Formats, ReportsFirstInvalidLineOfLongFile) {
  Lines lines(60'000, original.back());
  std::fill(lines.begin() + 41'233, lines.end(), "0,4");
  EXPECT_THAT(get_error(lines), HasSubstr("answers.csv:41234: "));
}

TEST_F(Formats, RejectsVerdictPathThatOverwritesAnswers) {
  options.answers = {directory.write("answers.csv", join_lines(original))};
  options.csv_file = options.answers.front();
  EXPECT_THAT(test::get_error_message([&] { validate_and_report(options, {}); }), HasSubstr("another file"));
  EXPECT_EQ(test::read_file(options.csv_file), join_lines(original));
}

}  // namespace
}  // namespace braid::lr::validator
