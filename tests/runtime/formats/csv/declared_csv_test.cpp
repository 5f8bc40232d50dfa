#include <gmock/gmock.h>

#include <format>
#include <random>

#include "proto/batch/value_text.h"
#include "proto/batch/values.h"
#include "proto/declarations.h"
#include "runtime/formats/packed/packed_file.h"
#include "tests/runtime/formats/reading.h"
#include "tests/support/errors.h"

namespace braid::test {
namespace {

using testing::HasSubstr;

const Schema trades = make_schema({"trades",
                                   {{"time", {Meaning::timestamp}},
                                    {"symbol", {Meaning::text}},
                                    {"price", {Meaning::decimal, 2}},
                                    {"note", {.meaning = Meaning::text, .optional = true}},
                                    {"size", {.optional = true}}},
                                   "time"});

std::string reformat_value(ValueType type, std::string_view text) {
  int64_t value = 0;
  return parse_value(type, text, value) ? format_value(type, value) : "rejected";
}

TEST(Values, AreParsedExactlyOrRejected) {
  const ValueType cents{Meaning::decimal, 2};
  const ValueType time{Meaning::timestamp};
  const std::vector<std::tuple<ValueType, std::string, std::string>> cases{
      {{}, "-9223372036854775808", "-9223372036854775808"},
      {{}, "9223372036854775808", "rejected"},
      {{}, "+07.0", "7"},
      {{}, "1.000", "rejected"},
      {{}, "1.5", "rejected"},
      {{}, "-", "rejected"},
      {{}, "1e+05", "100000"},
      {{}, "-1.066000000000000000e+05", "-106600"},
      {{}, "1.23456789012E11", "123456789012"},
      {{}, "1.23457E+11", "rejected"},
      {{}, "1.25e+01", "rejected"},
      {{}, "12e3", "rejected"},
      {{}, "1e+", "rejected"},
      {{}, "1e+1x", "rejected"},
      {{}, "9.223372036854775808e+18", "rejected"},
      {cents, "5e-02", "0.05"},
      {cents, "5e-03", "rejected"},
      {{Meaning::natural}, "18446744073709551615", "18446744073709551615"},
      {{Meaning::natural}, "18446744073709551616", "rejected"},
      {{Meaning::natural}, "-1", "rejected"},
      {cents, "-.5", "-0.50"},
      {cents, "3", "3.00"},
      {cents, "3.1400", "3.14"},
      {cents, "3.141", "rejected"},
      {cents, "3,14", "rejected"},
      {cents, "-.", "rejected"},
      {cents, "92233720368547758.07", "92233720368547758.07"},
      {cents, "92233720368547758.08", "rejected"},
      {{Meaning::real}, "+1.25E-3", "0.00125"},
      {{Meaning::real}, "-0", "0"},
      {{Meaning::real}, "inf", "rejected"},
      {time, "2024-02-29 09:30", "2024-02-29T09:30:00Z"},
      {time, "2024/03/01T00:30:00.25+01:00", "2024-02-29T23:30:00.250Z"},
      {time, "1969-12-31 23:59:59.999999000 -0030", "1970-01-01T00:29:59.999999Z"},
      {time, "1969-12-31 23:59:59.000001 UTC", "1969-12-31T23:59:59.000001Z"},
      {time, "2023-02-29 09:30:00", "rejected"},
      {time, "2024-01-01 24:00:00", "rejected"},
      {time, "2024-01-01 09:30:00.0000001", "2024-01-01T09:30:00Z"},
      {time, "2024-01-01t09:30:00,99999999999999999999999z", "2024-01-01T09:30:00.999999Z"},
      {time, "2024/5/1 9:30:00 GMT", "2024-05-01T09:30:00Z"},
      {time, "2024.05.01 09:30:00 GMT+2", "2024-05-01T07:30:00Z"},
      {time, "2024-05-01 09:30:00.5 +0000 UTC", "2024-05-01T09:30:00.500Z"},
      {time, "2024-05-01 09:30:00 -0700 PDT", "2024-05-01T16:30:00Z"},
      {time, "2024-05-01 12:30 AM", "2024-05-01T00:30:00Z"},
      {time, "2024-05-01 1:30:00pm +01:00", "2024-05-01T12:30:00Z"},
      {time, "2016-12-31T23:59:60.5Z", "2016-12-31T23:59:59.999999Z"},
      {time, "2024-05-01 13:30 PM", "rejected"},
      {time, "2024-05-01 09:30:00 CET", "rejected"},
      {time, "2024-05-01 09:30:00 +100", "rejected"},
      {time, "2024-05-01 09:30:00 +01:00 PM", "rejected"},
      {time, "2024-05-01 09:30:61", "rejected"},
      {{Meaning::epoch, 6}, "1741082400.9908129", "1741082400.990812"},
      {{Meaning::epoch, 6}, "-0.0000001", "-0.000001"},
      {{Meaning::epoch_ns}, "1741082400123456789", "1741082400123456000"},
      {{Meaning::epoch_ns}, "253402300799999999999", "253402300799999999000"},
      {{Meaning::epoch_ns}, "253402300800000000000", "rejected"},
      {{Meaning::epoch_ns}, "-1", "-1000"},
      {{Meaning::epoch_ns}, "999", "0"},
      {{Meaning::epoch_ns}, "1.5", "rejected"},
      {{Meaning::boolean}, "TRUE", "true"},
      {{Meaning::boolean}, "f", "false"},
      {{Meaning::boolean}, "Yes", "true"},
      {{Meaning::boolean}, "0", "false"},
      {{Meaning::boolean}, "2", "rejected"},
      {time, "01/02/2024 09:30:00", "rejected"},
      {{Meaning::date}, "2024-01-31 00:00:00", "2024-01-31"},
      {{Meaning::date}, "2024-01-31 00:00:01", "rejected"},
      {{Meaning::epoch, 6}, "1700000000.5", "1700000000.500"},
      {{Meaning::epoch, 6}, "1700000000000", "rejected"},
      {{Meaning::epoch, 3}, "1700000000000", "1700000000000"},
  };
  for (const auto& [type, text, expected] : cases) EXPECT_EQ(reformat_value(type, text), expected) << text;
}

TEST(DeclaredCsv, MapsColumnsByHeaderAndIgnoresOthers) {
  EXPECT_EQ(
      parse_and_format("\xef\xbb\xbfTrades of the day\r\n\r\nSize;venue;Note;PRICE;symbol;time\r\n"
                       "7;\"a;b\";one, two, three, four, five, six, seven;1.5; ABC ;2024-01-02 09:30:00\r\n;;;;;\r\n",
                       trades),
      "2024-01-02T09:30:00Z,ABC,1.50,\"one, two, three, four, five, six, seven\",7\n");
}

TEST(DeclaredCsv, DistinguishesEmptyTextFromNull) {
  EXPECT_EQ(parse_and_format("2024-01-02,,1,,\n2024-01-02,NULL,1,\"\",NULL\n2024-01-02,\\N,1,\\N,\\N\n", trades),
            "2024-01-02T00:00:00Z,\"\",1.00,,\n2024-01-02T00:00:00Z,NULL,1.00,\"\",\n"
            "2024-01-02T00:00:00Z,\"\\N\",1.00,,\n");
}

TEST(DeclaredCsv, AcceptsAnyTextInFirstRowAfterHeader) {
  const std::string row = std::string("2024-01-02T00:00:00Z,a") + '\0' + "b;;;;;;,1.00,,\n";
  EXPECT_EQ(parse_and_format("time,symbol,price,note,size\n" + row, trades), row);
}

TEST(DeclaredCsv, ReportsLineAndCause) {
  const std::string start = "time,symbol,price,note,size\n2024-01-02,A,1,\"two\n\nmore lines\",1\n";
  for (const auto& [line, cause] : std::vector<std::pair<std::string, std::string>>{
           {"2024-01-02,A,1.234,,1\n", "price is \"1.234\"; it must be a number such as 1.25, with at most 2 decimals"},
           {"2024-01-02,A,,,1\n", "price is empty; to allow that, declare it optional decimal(2)"},
           {"2024-01-02,caf\xe9,1,,1\n", "symbol is not UTF-8"},
           {"2024-01-02,A,1,,1,9\n", "the row has 6 fields; it must have 5"},
           {"2024-01-02,\"A,1,,1\"\n", "the row has 2 fields; it must have 5"},
           {"2024-01-02,\"A\"B,1,,1\n", "a quoted field does not end"},
           {"2024-01-02,\"A,1,,1\n2024-01-02,A,1,,1\n", "a quoted field does not end"}}) {
    for (const unsigned threads : {1, 2}) {
      EXPECT_THAT(parse_and_format(start + line, trades, {.parse_threads = threads}), HasSubstr("in:5: " + cause));
    }
  }
  EXPECT_THAT(parse_and_format("time,symbol,cost,note,size\n", trades), HasSubstr("in:1: the header has no price"));
  EXPECT_THAT(parse_and_format("2024-01-02\n", trades), HasSubstr("in:1: the row has 1 field"));
}

TEST(DeclaredCsv, ReadsIntegersWithAndWithoutAShape) {
  const Schema pairs = make_schema({"pairs", {{"a", {}}, {"b", {}}}});
  std::string text;
  for (int64_t i = 0; i < 3000; ++i) text += std::format("{},{}\n", i, i < 1000 ? -i : i << 50);
  EXPECT_EQ(parse_and_format("a,b\n" + text, pairs), text);
  EXPECT_THAT(parse_and_format(text + "1,x\n", pairs), HasSubstr("in:3001: b is \"x\""));
}

Multiarray make_random_trades(size_t count) {
  std::mt19937_64 random(count);
  const std::vector<std::string> fragments{"a", "XY", ",",    "\"", "\n",  "\r\n",
                                           " ", "é",  "日本", ";",  "\\N", "a longer one"};
  Multiarray rows(trades, count);
  for (size_t row = 0; row < count; ++row) {
    for (const ColumnInfo& column : get_named_columns(trades)) {
      std::string text;
      for (size_t remaining = random() % 4; remaining > 0; --remaining) text += fragments[random() % fragments.size()];
      const int64_t value = column.is_text() ? rows.keep_text(text) : static_cast<int64_t>(random()) >> 10;
      set_value(rows, column, row, column.value.optional && random() % 3 == 0 ? std::nullopt : std::optional(value));
    }
  }
  return rows;
}

TEST(DeclaredCsv, RoundTripsAcrossBlocksAndThreads) {
  const Multiarray rows = make_random_trades(40'000);
  const std::string text(CsvFormatter().format(rows));
  ASSERT_GT(text.size(), 2 << 20);
  for (const unsigned threads : {1, 3})
    EXPECT_TRUE(parse_and_format(format_csv_header(trades) + text, trades, {.parse_threads = threads}) == text);
  EXPECT_TRUE(parse_and_format(encode_packed_header(trades) + encode_packed_block(rows) + encode_packed_trailer(),
                               trades) == text);
}

TEST(LongTexts, AreCopiedWithRowsAndValidatedOnUnpack) {
  const Multiarray rows = make_random_trades(100);
  Multiarray moved = rows.slice(50, 1);
  moved.append(Multiarray::unpack(trades, 100, rows.pack()), std::vector<uint32_t>{51, 52, 53});
  EXPECT_EQ(CsvFormatter().format(moved), CsvFormatter().format(rows, 50, 4));

  moved[Column<int64_t>{1}][0] = -1;
  EXPECT_EQ(get_error_message([&] { Multiarray::unpack(trades, 4, moved.pack()); }),
            "column symbol of trades is damaged");
}

}  // namespace
}  // namespace braid::test
