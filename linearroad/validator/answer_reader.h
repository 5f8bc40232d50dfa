#pragma once

#include <functional>
#include <string>
#include <vector>

#include "linearroad/validator/answer_parser.h"

namespace braid::lr::validator {

struct AnswerFile {
  std::string path;
  std::string name;  // for display
};

// Parses all lines of `files`, and passes them to `consume` in batches, concurrently and in no fixed order. If several
// lines are invalid, throws the error of the first.
void read_answers(const std::vector<AnswerFile>& files, const AnswerFormat& format,
                  const std::function<void(const AnswerBatch&)>& consume);

}  // namespace braid::lr::validator
