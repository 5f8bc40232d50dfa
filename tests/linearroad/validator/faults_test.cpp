#include <format>
#include <random>

#include "linearroad/schemas/schemas.h"
#include "linearroad/validator/copies_digest.h"
#include "linearroad/validator/expected_answers.h"
#include "linearroad/validator/traffic.h"
#include "runtime/connectors/file/open_rows.h"
#include "tests/linearroad/validator/judging.h"

namespace braid::lr::validator {
namespace {

class EveryCase : public ValidatorTest, public testing::WithParamInterface<std::string> {};
INSTANTIATE_TEST_SUITE_P(Validator, EveryCase, testing::ValuesIn(test::list_case_names()),
                         [](const auto& info) { return info.param; });

TEST_P(EveryCase, AcceptsAnyOrderUnderBothRules) {
  const std::optional<test::Case> files = test::find_case(GetParam());
  if (!files) GTEST_SKIP() << "BRAID_MITSIM_CASE is not set";
  Lines lines = load_case(*files);
  EXPECT_EQ(summarize_faults(lines), "");
  std::ranges::shuffle(lines, std::mt19937(1));
  options.loose = true;
  EXPECT_EQ(summarize_faults(lines), "");
}

class EveryType : public ValidatorTest, public testing::WithParamInterface<Query> {
 protected:
  void SetUp() override {
    const ByQuery<std::string> cases{"charging", "accident_reach", "charging", "daily_expenditure", "travel_time"};
    expected_lines = load_case(cases[GetParam()]);
  }
  std::string describe_one_fault(const std::string& kind) const {
    return std::format("1 {} {}", kind, output_names[GetParam()]);
  }
  Lines with_line(const std::string& line) const {
    Lines lines = expected_lines;
    lines.push_back(line);
    return lines;
  }
  // Returns the expected answers, with `by` added to `column` of the first one of this type.
  Lines with_changed_column(std::string_view column, int64_t by) const {
    Lines lines = expected_lines;
    Line line(find_first_line(lines, GetParam()));
    line[column] += by;
    find_first_line(lines, GetParam()) = line.text();
    return lines;
  }

  Lines expected_lines;
};
INSTANTIATE_TEST_SUITE_P(Validator, EveryType, testing::ValuesIn(all_queries));

TEST_P(EveryType, ReportsWrongValueInAnyColumn) {
  for (const Slot slot : {first_value_slot, second_value_slot, result_time_slot}) {
    const std::string name(get_column_name(GetParam(), slot));
    if (name.empty()) continue;
    // 2^32 would wrap to 0 in any narrow column.
    for (const int64_t by : {int64_t{-1}, int64_t{1} << 32}) {
      EXPECT_EQ(summarize_faults(with_changed_column(name, by)), describe_one_fault("wrong")) << name;
      const auto columns = validate_lines(with_changed_column(name, by)).queries[GetParam()].columns;
      EXPECT_EQ(columns.size(), 1);
      EXPECT_EQ(columns.at(name).min_difference, by);
    }
  }
}

TEST_P(EveryType, ReportsMissingRow) {
  expected_lines.erase(std::ranges::find(expected_lines, find_first_line(expected_lines, GetParam())));
  EXPECT_EQ(summarize_faults(expected_lines), describe_one_fault("missing"));
}

TEST_P(EveryType, ReportsRepeatedRow) {
  EXPECT_EQ(summarize_faults(with_line(find_first_line(expected_lines, GetParam()))), describe_one_fault("repeated"));
}

TEST_P(EveryType, ReportsExtraRow) {
  for (const int64_t by : {int64_t{987'654}, int64_t{1} << 32, -(int64_t{1} << 32)}) {
    Lines other = with_changed_column(get_column_name(GetParam(), id_slot), by);
    EXPECT_EQ(summarize_faults(with_line(find_first_line(other, GetParam()))), describe_one_fault("extra"));
    EXPECT_EQ(summarize_faults(other), describe_one_fault("missing") + ", " + describe_one_fault("extra"));
  }
  Line later(find_first_line(expected_lines, GetParam()));
  later["Time"] = later["Emit"] = INT32_MAX;
  EXPECT_EQ(summarize_faults(with_line(later.text())), describe_one_fault("extra"));
}

TEST_P(EveryType, ReportsLateRowSeparatelyFromCorrectness) {
  const int64_t deadline_s = std::array{5, 5, 5, 10, 30}[GetParam()];
  EXPECT_EQ(summarize_faults(with_changed_column("Emit", deadline_s)), "");
  EXPECT_EQ(summarize_faults(with_changed_column("Emit", deadline_s + 1)), describe_one_fault("late"));
  EXPECT_THAT(format_verdict(validate_lines(with_changed_column("Emit", deadline_s + 1))),
              HasSubstr("FAIL: correct; late"));
  options.pace_from = Line(find_first_line(expected_lines, GetParam()))["Time"] / 60 + 1;
  EXPECT_EQ(summarize_faults(with_changed_column("Emit", deadline_s + 1)), "");
}

// Multiplies the case as a reader does, and computes the expected answers with the reference model.
TEST_P(EveryType, ChecksEveryCopyOfAMultipliedInput) {
  const uint32_t copies = GetParam() == expenditure_query ? 2 : 5;  // that case has a VID of 2^31 - 1
  const std::array paths{options.inputs.front(), options.history, options.segment_history};
  const std::array schemas{&events::schema(), &toll_history::schema(), &segment_history::schema()};
  Multiplication multiplication{copies};
  std::vector<Multiarray> all;
  for (size_t i = 0; i < paths.size(); ++i) {
    if (!paths[i].empty()) widen_strides(paths[i], *schemas[i], multiplication.strides);
  }
  for (size_t i = 0; i < paths.size(); ++i) {
    all.emplace_back(*schemas[i]);
    if (paths[i].empty()) continue;
    for (const auto source = open_rows(paths[i], *schemas[i]); const auto rows = source->next();) {
      const Multiplier multiplier(*rows, multiplication);
      for (size_t n = 0; n < rows->size() * copies; ++n) multiplier.append_copy(n % copies, n / copies, 1, all[i]);
    }
  }
  expected_lines = test::split_lines(format_expected_answers(all[0], &all[1], paths[2].empty() ? nullptr : &all[2]));
  std::ranges::reverse(expected_lines);  // so that a last copy is the one changed

  options.multiply = copies;
  EXPECT_EQ(summarize_faults(expected_lines), "");
  EXPECT_EQ(summarize_faults(with_changed_column(get_column_name(GetParam(), first_value_slot), 1)),
            describe_one_fault("wrong"));
  EXPECT_EQ(summarize_faults(with_line(find_first_line(expected_lines, GetParam()))), describe_one_fault("repeated"));
  const uint64_t originals = validate_lines(expected_lines).queries[GetParam()].expected / copies;
  options.multiply = copies - 1;
  EXPECT_EQ(validate_lines(expected_lines).queries[GetParam()].extra.count, originals);
  options.multiply = copies;
  expected_lines.erase(std::ranges::find(expected_lines, find_first_line(expected_lines, GetParam())));
  EXPECT_EQ(summarize_faults(expected_lines), describe_one_fault("missing"));
}

// 51 cars crawl through segment 5 in minute 0. Vehicle 99 is quoted 2 there at 60 s, and charged that at 90 s.
class OneToll : public ValidatorTest {
 protected:
  void SetUp() override { write_input({}); }

  void write_input(const std::vector<int>& times) {
    std::multimap<int, std::string> rows;
    for (const int time : times) rows.emplace(time, std::format("2,{0},99,0,0,0,0,0,0,{0},0,0,0,0,0\n", time));
    const auto report = [&](int time, int vid, int seg, int lav, int toll) {
      rows.emplace(time, std::format("0,{},{},10,3,1,0,{},{},0,0,0,0,0,0\n", time, vid, seg, vid));
      tolls.push_back(std::format("0,{0},{1},{1},{2},{3}", vid, time, lav, toll));
    };
    tolls.clear();
    for (int vid = 0; vid < 51; ++vid) report(0, vid, 5, -1, 0);
    report(60, 99, 5, 10, 2);
    report(90, 99, 6, -1, 0);
    std::string input;
    for (const auto& [time, row] : rows) input += row;
    options.inputs = {directory.write("input.csv", input)};
  }

  bool accepts(int time, int result_time, int balance) {
    write_input({time});
    tolls.push_back(std::format("2,{0},{0},{0},{1},{2}", time, result_time, balance));
    return validate_lines(tolls).has_passed();
  }

  Lines tolls;
};

TEST_F(OneToll, ReportsWrongTollWithItsInputs) {
  tolls[51] = "0,99,60,60,10,8";
  const std::string text = format_verdict(validate_lines(tolls));
  EXPECT_THAT(text, HasSubstr("answers.csv:52: 0,99,60,60,10,8 should be VID 99, Time 60, Lav 10, Toll 2"));
  EXPECT_THAT(text, HasSubstr("XWay 3, Dir 0, Seg 5"));
  EXPECT_THAT(text, HasSubstr("51 cars"));
  EXPECT_THAT(text, HasSubstr("10 - - - -"));
  EXPECT_THAT(text, HasSubstr("Toll differs in 1, always by +6"));
}

TEST_F(OneToll, ReportsOneMillisecondPastDeadlineAsLate) {
  for (const auto& [emit, found] : std::map<std::string, std::string>{
           {"65.000", ""}, {"64.9999", ""}, {"65.001", "1 late tolls"}, {"65.0001", "1 late tolls"}}) {
    tolls[51] = "0,99,60," + emit + ",10,2";
    EXPECT_EQ(summarize_faults(tolls), found) << emit;
  }
}

TEST_F(OneToll, StrictRulesRequireBalanceAtRequest) {
  EXPECT_TRUE(accepts(90, 90, 0));
  EXPECT_FALSE(accepts(90, 90, 2));
  EXPECT_FALSE(accepts(91, 91, 0));
  EXPECT_FALSE(accepts(91, 90, 2));
}

TEST_F(OneToll, LooseRulesAcceptAnyBalanceOfLastMinute) {
  options.loose.reset();
  EXPECT_FALSE(accepts(89, 89, 2));
  EXPECT_TRUE(accepts(90, 90, 2));
  EXPECT_FALSE(accepts(90, 90, 1));
  EXPECT_TRUE(accepts(150, 150, 0));
  EXPECT_FALSE(accepts(151, 151, 0));
  EXPECT_TRUE(accepts(151, 0, 2));
  EXPECT_FALSE(accepts(151, -1, 2));
  EXPECT_FALSE(accepts(151, 152, 2));
}

TEST_F(ValidatorTest, AcceptsZeroForUnmatchedRequestOnlyUnderLooseRules) {
  options.inputs = {directory.write("input.csv", "3,5,1,0,0,0,0,0,0,7,0,0,0,0,1\n3,5,1,0,0,0,0,0,0,8,0,0,0,0,2\n")};
  options.history = directory.write("history.csv", "1,1,0,0\n");
  const std::string matched = "3,5,5,7,0";
  EXPECT_EQ(validate_lines({matched}).queries[expenditure_query].unmatched, 1);
  EXPECT_EQ(summarize_faults({matched, "3,5,5,8,0"}), "1 extra expenditures");
  options.loose = true;
  EXPECT_EQ(summarize_faults({matched}), "");
  EXPECT_EQ(summarize_faults({matched, "3,5,5,8,0"}), "");
  EXPECT_EQ(summarize_faults({matched, "3,5,5,8,null"}), "");
  EXPECT_EQ(summarize_faults({matched, "3,5,5,8,1"}), "1 wrong expenditures");
  EXPECT_EQ(summarize_faults({matched, "3,5,5,8,0", "3,5,5,8,null"}), "1 repeated expenditures");
  EXPECT_EQ(summarize_faults({"3,5,5,7,null"}), "1 wrong expenditures");
}

TEST_F(ValidatorTest, MatchesAnswersWithSameKeyOneToOne) {
  options.inputs = {directory.write("input.csv",
                                    "0,0,1,30,0,1,0,5,0,0,0,0,0,0,0\n0,60,2,30,0,1,0,5,0,0,0,0,0,0,0\n"
                                    "0,60,2,30,0,1,0,6,0,0,0,0,0,0,0\n0,60,2,30,0,1,0,5,0,0,0,0,0,0,0\n")};
  const std::string first = "0,1,0,0,-1,0";
  const std::string twice = "0,2,60,60,30,0";
  const std::string once = "0,2,60,60,-1,0";
  EXPECT_EQ(summarize_faults({first, twice, twice, once}), "");
  EXPECT_EQ(summarize_faults({first, twice, once}), "1 missing tolls");
  EXPECT_EQ(summarize_faults({first, twice, once, once}), "1 missing tolls, 1 repeated tolls");
  EXPECT_EQ(summarize_faults({first, "0,2,60,60,31,0", twice, twice}), "1 wrong tolls");
}

TEST_F(ValidatorTest, LimitsFaultListingByMemoryAndRounds) {
  std::string input;
  Lines stale;
  for (int minute = 0; minute < 6; ++minute) {
    input += std::format("2,{},1,0,0,0,0,0,0,{},0,0,0,0,0\n", minute * 60 + 1, minute + 1);
    stale.push_back(std::format("2,{0},{0},{1},0,0", minute * 60 + 1, minute + 1));
  }
  options.inputs = {directory.write("input.csv", input)};
  EXPECT_EQ(summarize_faults(stale), "6 wrong balances");
  options.listing_bytes = 1;
  EXPECT_EQ(summarize_faults(stale), "4 wrong balances, 2 unlisted minutes of balances");
  options.loose = true;
  EXPECT_EQ(summarize_faults(stale), "");
  stale.back() += "7";
  EXPECT_EQ(summarize_faults(stale), "1 wrong balances");
}

TEST_F(ValidatorTest, RejectsInvalidInputWithLineNumber) {
  for (const auto& path : test::list_invalid_inputs()) {
    options.inputs = {path};
    EXPECT_THAT(get_error({}), HasSubstr(path.filename().string() + ":3"));
  }
}

TEST_F(ValidatorTest, DeduplicatesHistoryRowsAndRejectsConflicts) {
  options.inputs = {directory.write("input.csv", "3,0,1,0,0,0,0,0,0,7,0,0,0,0,1\n4,0,0,0,0,0,0,0,0,8,0,1,1,1,0\n")};
  const std::string segments = "1,1,0,0,0,10,0,0\n8,1,0,0,0,50,0,0\n";
  options.history = directory.write("history.csv", "1,1,0,9\n1,1,0,9\n");
  options.segment_history = directory.write("segments.csv", segments + "1,1,0,0,0,10,0,0\n");
  EXPECT_EQ(summarize_faults({"3,0,0,7,9", "4,0,0,8,120,0"}), "");
  directory.write("segments.csv", segments + "1,1,0,0,0,10,0,5\n");
  EXPECT_THAT(get_error({}), HasSubstr("Day 1, Min 1, XWay 0, Dir 0, Seg 0"));
  directory.write("history.csv", "1,1,0,9\n1,1,0,8\n");
  EXPECT_THAT(get_error({}), HasSubstr("VID 1, Day 1, XWay 0 both 9 and 8"));
}

TEST(Lav, IsExactForAnyNumberOfCarsAndRoundsTowardZero) {
  for (const int64_t speed : {40, -40}) {
    std::vector<Traffic> minutes;
    for (int64_t cars = 1'000'000'000'001; minutes.size() < 5; cars += 2) minutes.push_back({cars, cars * 60 * speed});
    EXPECT_EQ(compute_lav(minutes), speed);
    // These nearly cancel, and leave the mean some 10^-26 low.
    --minutes[0].speed_sixtieths;
    ++minutes[1].speed_sixtieths;
    EXPECT_EQ(compute_lav(minutes), speed > 0 ? 39 : -40);
    minutes[0].speed_sixtieths += 2;
    minutes[1].speed_sixtieths -= 2;
    EXPECT_EQ(compute_lav(minutes), speed > 0 ? 40 : -39);
  }
  EXPECT_EQ(compute_lav(std::array<Traffic, 5>{}), -1);
  EXPECT_EQ(compute_lav(std::array{Traffic{1, -128 * 60}}), -128);
  EXPECT_EQ(compute_lav(std::array{Traffic{1, 127 * 60}}), 127);
}

TEST(CopiesDigest, ParallelDigestMatchesSequential) {
  std::vector<uint64_t> fingerprints(1001);
  std::ranges::generate(fingerprints, std::mt19937_64(1));
  const uint64_t step = column_weight(0) * 150'000;
  Digest expected;
  for (const uint64_t original : fingerprints) {
    for (uint64_t copy = 0; copy < 4099; ++copy) expected.add(original + copy * step);
  }
  EXPECT_EQ(compute_copies_digest(fingerprints, step, 4099), expected);
}

}  // namespace
}  // namespace braid::lr::validator
