#pragma once

#include <gmock/gmock.h>

#include "linearroad/validator/validate.h"
#include "tests/support/cases.h"
#include "tests/support/errors.h"
#include "tests/support/files.h"

namespace braid::lr::validator {

using testing::HasSubstr;
using Lines = std::vector<std::string>;

// A parsed answer line that a test can modify.
struct Line {
  explicit Line(const std::string& text);

  int64_t& operator[](std::string_view column);
  Query query() const { return all_queries.at(fields.front()); }
  std::string text() const;

  std::vector<int64_t> fields;
};

class ValidatorTest : public testing::Test {
 protected:
  // Sets a test case as the workload, and returns its expected answers.
  Lines load_case(const test::Case& files);
  Lines load_case(const std::string& name) { return load_case(test::find_case(name).value()); }
  // Validates the lines under `options`.
  Verdict validate_lines(const Lines& lines);
  // Validates `lines`, and summarises the faults, such as "1 wrong tolls, 2 late balances".
  std::string summarize_faults(const Lines& lines);
  std::string get_error(const Lines& lines) {
    return test::get_error_message([&] { validate_lines(lines); });
  }

  test::ScratchDirectory directory;
  Options options{.loose = false};
};

// The first of the lines that has this type.
std::string& find_first_line(Lines& lines, Query query);
std::string join_lines(const Lines& lines);

}  // namespace braid::lr::validator
