#include "tests/linearroad/validator/judging.h"

#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include <format>

namespace braid::lr::validator {

Line::Line(const std::string& text) {
  for (const std::string& field : Lines(absl::StrSplit(text, ','))) fields.push_back(std::stoll(field));
}

int64_t& Line::operator[](std::string_view column) {
  const Lines names = absl::StrSplit(Layout().describe(query()), ',');
  return fields.at(std::ranges::find(names, column) - names.begin());
}

std::string Line::text() const { return absl::StrJoin(fields, ","); }

Lines ValidatorTest::load_case(const test::Case& files) {
  options.inputs = {files.input};
  options.history = files.history;
  options.segment_history = files.segment_history;
  return test::split_lines(test::read_file(files.expected));
}

Verdict ValidatorTest::validate_lines(const Lines& lines) {
  options.answers = {directory.write("answers.csv", join_lines(lines))};
  return validate(options);
}

std::string ValidatorTest::summarize_faults(const Lines& lines) {
  const Verdict verdict = validate_lines(lines);
  Lines parts;
  for (const Query query : all_queries) {
    const QueryVerdict& query_verdict = verdict.queries[query];
    const auto add = [&](uint64_t count, const char* kind) {
      if (count > 0) parts.push_back(std::format("{} {} {}", count, kind, output_names[query]));
    };
    for (const auto& [kind, member] : fault_kinds) add((query_verdict.*member).count, kind);
    add(query_verdict.unlisted_minutes.size(), "unlisted minutes of");
  }
  EXPECT_EQ(verdict.has_passed(), parts.empty());
  return absl::StrJoin(parts, ", ");
}

std::string& find_first_line(Lines& lines, Query query) {
  return lines.at(std::ranges::find(lines, '0' + query, [](const std::string& line) { return line[0]; }) -
                  lines.begin());
}

std::string join_lines(const Lines& lines) { return absl::StrJoin(lines, "\n") + '\n'; }

}  // namespace braid::lr::validator
