#include <gmock/gmock.h>

#include <format>

#include "proto/declarations.h"
#include "proto/error.h"
#include "runtime/formats/csv/cell_parser.h"
#include "tests/runtime/formats/reading.h"

namespace braid::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;
using enum CsvOptions::Header;

constexpr ValueType integer{}, text{Meaning::text}, optional_integer{.optional = true};
constexpr ValueType optional_text{.meaning = Meaning::text, .optional = true};

const Schema orders = make_schema({"orders", {{"item", text}, {"unit_price", integer}, {"count", integer}}});
const Schema routes = make_schema({"routes", {{"origin", text}, {"target", text}}});
const Schema notes = make_schema({"notes", {{"id", optional_integer}, {"note", optional_text}}});
const Schema words = make_schema({"words", {{"word", optional_text}}});

const BadRowHandler ignore_row = [](const std::string& /*file*/, const SkippedRow& /*row*/) {};

TEST(CsvHeader, IgnoresCaseSpacingAndUnit) {
  for (const std::string header :
       {"COUNT,Item,UnitPrice", "count,item,unit price", "Count (pcs),\"Item\",Unit-Price [€]",
        "# count,item,\"Unit\nprice (net, USD)\"", "Count,ITEM,unit.price"}) {
    EXPECT_EQ(parse_and_format(header + "\n2,nut,15\n", orders), "nut,15,2\n") << header;
  }
}

TEST(CsvHeader, PrefersMoreExactNameAndRejectsTie) {
  EXPECT_EQ(parse_and_format("item,Unit price (net),Unit price,count %,Count\nnut,1,2,3,4\n", orders), "nut,2,4\n");
  const std::string tie = "item,Unit price (net),Unit price (gross),count\nnut,1,2,3\n";
  EXPECT_THAT(parse_and_format(tie, orders),
              AllOf(StartsWith("in:1: the header has unit_price twice"), HasSubstr("header_names")));
  EXPECT_EQ(parse_and_format(tie, orders, {{.header_names = {{"unit_price", {"unit price (gross)"}}}}}), "nut,2,3\n");
}

TEST(CsvHeader, MapsAColumnToAnyNames) {
  const CsvOptions options{.header_names = {{"item", {"Größe", "Art"}}, {"unit_price", {""}}, {"count", {""}}}};
  EXPECT_EQ(parse_and_format(",ART,GRÖßE\n7,nut,M6\n", orders, {options}), "M6 nut,7,7\n");
}

TEST(CsvHeader, IgnoresAnUnnamedColumnButNoExtraField) {
  EXPECT_EQ(parse_and_format(",item,unit_price,count,\n0,nut,1,2,x\n1,bolt,3,4\n", orders), "nut,1,2\nbolt,3,4\n");
  EXPECT_THAT(parse_and_format("item,unit_price,count,\nnut,1,5,2,\n", orders),
              StartsWith("in:2: the row has 4 fields"));
}

TEST(CsvHeader, SkipsAndReportsTitlesRepeatedHeadersAndBlankLines) {
  std::vector<std::string> skipped;
  const auto record = [&](const std::string& /*file*/, const SkippedLines& lines) {
    skipped.push_back(std::format("{} {} {} {}", std::to_underlying(lines.kind), lines.count, lines.line, lines.text));
  };
  const std::string file = "Routes,\nFrom,2027\n,\n\ntarget,origin\nb,a\n\n\xef\xbb\xbfTarget,Origin\nd,c\n";
  EXPECT_EQ(parse_and_format(file, routes, {.on_skipped_lines = record}), "a,b\nc,d\n");
  EXPECT_THAT(skipped,
              ElementsAre("0 1 1 Routes,", "0 1 2 From,2027", "2 2 0 ", "1 1 8 \xef\xbb\xbfTarget,Origin", "2 1 0 "));
}

TEST(CsvHeader, DoesNotSkipRowAsTitle) {
  EXPECT_EQ(parse_and_format("\"a\nb\",1,2\nc,3,4\n", orders), "\"a\nb\",1,2\nc,3,4\n");
  EXPECT_EQ(parse_and_format(",\n1,c\n,a\n", notes), ",\n1,c\n,a\n");
  for (const std::string first_line : {"nut 1 2", "nut", "Orders,,"}) {
    const std::string file = first_line + "\nbolt,3,4\n";
    EXPECT_THAT(parse_and_format(file, orders), AllOf(StartsWith("in:1: "), HasSubstr("skip_lines: 1")));
    EXPECT_EQ(parse_and_format(file, orders, {{.skip_lines = 1}}), "bolt,3,4\n");
    std::vector<uint64_t> bad_lines;
    const auto record = [&](const std::string& /*file*/, const SkippedRow& row) { bad_lines.push_back(row.line); };
    EXPECT_EQ(parse_and_format(file, orders, {.on_bad_row = record}), "bolt,3,4\n");
    EXPECT_THAT(bad_lines, ElementsAre(1));
  }
}

TEST(CsvHeader, RejectsUnrecognisedHeaderEvenIfBadRowsAreSkipped) {
  const std::string file = "Artikel,Anzahl,Preis\nnut,2,15\n";
  EXPECT_THAT(parse_and_format(file, orders, {.on_bad_row = ignore_row}),
              AllOf(StartsWith("in:1: "), HasSubstr("header_names")));
  EXPECT_EQ(parse_and_format(file, orders, {.csv = {.header = absent}, .on_bad_row = ignore_row}), "nut,2,15\n");
  EXPECT_THAT(parse_and_format("item,Anzahl,Preis\nnut,2,15\n", orders, {.on_bad_row = ignore_row}),
              StartsWith("in:1: the header has no unit_price"));
}

TEST(CsvHeader, RequiresHeaderOrOptionForAllTextSchema) {
  EXPECT_THAT(parse_and_format("von,nach\na,b\n", routes), AllOf(StartsWith("in:1: "), HasSubstr("header: false")));
  EXPECT_EQ(parse_and_format("origin;target\na;b\n", routes, {{.header = absent}}), "\"origin\",\"target\"\na,b\n");
}

TEST(CsvHeader, RejectsFirstRowOfOnlyTextAsAmbiguous) {
  const Schema people = make_schema({"people", {{"name", text}, {"city", optional_text}, {"age", optional_integer}}});
  EXPECT_THAT(parse_and_format("Report\nbo,Lund,3\n", people), AllOf(StartsWith("in:1: "), HasSubstr("header: false")));
  EXPECT_THAT(parse_and_format("city,name\nLund,bo\n", people), StartsWith("in:1: the header has no age"));
  EXPECT_EQ(parse_and_format(",a\n,b\n1,c\n", notes, {{.header = absent}}), ",a\n,b\n1,c\n");
}

TEST(CsvHeader, RejectsRowThatIsValidWithTwoSeparators) {
  const Schema parts = make_schema({"parts", {{"item", text}, {"count", integer}, {"note", optional_text}}});
  EXPECT_THAT(parse_and_format("nut;1;M6,2\n", parts), AllOf(StartsWith("in:1: "), HasSubstr("set separator")));
  EXPECT_EQ(parse_and_format("nut;1;M6,2\n", parts, {{.separator = ";"}}), "nut,1,\"M6,2\"\n");
}

TEST(CsvQuotes, StrayQuoteThatJoinsLinesFailsEvenIfBadRowsAreSkipped) {
  EXPECT_THAT(parse_and_format("a,1,2\n\"b,1,2\nc,1,2\n\"d\",1,2\n", orders, {.on_bad_row = ignore_row}),
              StartsWith("in:2: a quoted field does not end"));
}

TEST(CsvQuotes, LineFeedWithinQuotesDoesNotDecideTerminator) {
  EXPECT_EQ(parse_and_format("\"a\nb\",1,2\rc,3,4\r", orders), "\"a\nb\",1,2\nc,3,4\n");
}

TEST(CsvQuotes, LiveInputThatEndsWithinQuotesIsTruncated) {
  std::string truncated;
  const auto record = [&](const std::string& /*file*/, const SkippedLines& lines) { truncated += lines.text; };
  EXPECT_EQ(parse_and_format("a,1,2\n\"b\n", orders, {.on_skipped_lines = record, .needs_last_terminator = true}),
            "a,1,2\n");
  EXPECT_EQ(truncated, "\"b\n");
}

TEST(CsvQuotes, EscapesFormulaAfterAnySpreadsheetSeparator) {
  std::string out(64, '\0');
  out.resize(csv::write_formula_escaped_text("@a;=1\t +2;b-c", out.data()) - out.data());
  EXPECT_EQ(out, "'@a;'=1\t '+2;b-c");
}

TEST(CsvOptions, TimeFormatNeedsFourDigitYearAndTwelveHourClock) {
  const Schema events = make_schema({"events", {{"time", {Meaning::timestamp}}}});
  const auto parse = [&](const std::string& line, const std::string& format) {
    return parse_and_format("time\n" + line, events, {{.time_formats = {{"time", format}}}});
  };
  EXPECT_EQ(parse("20250102", "%Y%m%d"), "2025-01-02T00:00:00Z\n");
  EXPECT_THAT(parse("1/2/25", "%m/%d/%Y"), StartsWith("in:2: time is"));
  EXPECT_THROW(csv::CellParser(events, {.time_formats = {{"time", "%F %H:%M %p"}}}), UsageError);
}

TEST(CsvOptions, DecodesLastCharacterOfStatefulEncoding) {
  EXPECT_EQ(parse_and_format("word\nab", words, {{.encoding = "cp1258"}}), "ab\n");
}

TEST(CsvHeader, RejectsValidRowAboveHeaderAsAmbiguous) {
  const std::string file = "Week,1,2027\nitem,unit_price,count\nnut,1,2\n";
  EXPECT_THAT(parse_and_format(file, orders), AllOf(StartsWith("in:2: "), HasSubstr("header: true")));
  EXPECT_EQ(parse_and_format(file, orders, {{.header = present}}), "nut,1,2\n");
  EXPECT_THAT(parse_and_format("nut,1,2\n", orders, {{.header = present}}), StartsWith("in:1: no header names"));
}

TEST(CsvHeader, RejectsRepeatedHeaderInDifferentOrder) {
  const ReadOptions options{.on_bad_row = ignore_row};
  EXPECT_THAT(parse_and_format("item,unit_price,count\nnut,1,2\nitem,count,unit_price\nnut,2,1\n", orders, options),
              StartsWith("in:3: this header orders"));
  EXPECT_THAT(parse_and_format("origin,target\na,b\ntarget,origin\nb,a\n", routes, options),
              StartsWith("in:3: this header orders"));
}

TEST(CsvHeader, RoundTripsRowsThatResembleHeaderOrBlankLine) {
  EXPECT_EQ(parse_and_format("id,note\n,\n,\"\"\n\n1\n", notes), ",\n,\"\"\n1,\n");
  EXPECT_EQ(parse_and_format("word\n\\N\n\"word\"\n\"\"\n\n", words), "\\N\n\"word\"\n\"\"\n");
  EXPECT_THAT(parse_and_format("word\na\nword\n", words), StartsWith("in:3: this line equals the header"));
  EXPECT_EQ(parse_and_format("item,unit_price,count\n,,\n\"\",\"\",\"\"\nnut,1,2\n", orders), "nut,1,2\n");
}

TEST(CsvOptions, ConvertLocalTimesAcrossDaylightSaving) {
  const Schema events = make_schema({"events", {{"time", {Meaning::timestamp}}, {"day", {Meaning::date}}}});
  const ReadOptions options{{.time_zone = "America/New_York"}};
  EXPECT_EQ(parse_and_format("2025-01-15 12:00,2025-01-15\n2025-07-15 12:00,2025-07-15\n2025-07-15 12:00Z,2025-07-15\n"
                             "2025-11-02 01:30,2025-11-02\n2025-03-09 02:30,2025-03-09\n",
                             events, options),
            "2025-01-15T17:00:00Z,2025-01-15\n2025-07-15T16:00:00Z,2025-07-15\n2025-07-15T12:00:00Z,2025-07-15\n"
            "2025-11-02T05:30:00Z,2025-11-02\n2025-03-09T07:30:00Z,2025-03-09\n");
}

TEST(CsvOptions, RejectValuesThatViolateOptions) {
  const Schema events = make_schema({"events", {{"day", {Meaning::date}}, {"price", {Meaning::decimal, 3}}}});
  const ReadOptions options{{.decimal_comma = true, .time_formats = {{"day", "%d.%m.%Y"}}}};
  EXPECT_EQ(parse_and_format("day;price\n1.2.2025;1,234\n", events, options), "2025-02-01,1.234\n");
  EXPECT_THAT(parse_and_format("day;price\n1.2.2025;1.234\n", events, options), StartsWith("in:2: price is \"1.234\""));
  EXPECT_THAT(parse_and_format("day;price\n30.2.2025;1\n", events, options), StartsWith("in:2: day is \"30.2.2025\""));
  EXPECT_THAT(parse_and_format("day,price\n\xff\n", events, {{.encoding = "ascii"}}),
              StartsWith("in: the bytes at offset 10"));
}

}  // namespace
}  // namespace braid::test
