#include "linearroad/validator/answer.h"

#include <format>

namespace braid::lr::validator {

std::string format_answer(const Answer& answer) {
  constexpr ByQuery<std::string_view> lines{"0,{1},{0},{0},{2},{3}", "1,{0},{0},{1},{2}", "2,{0},{0},{1},{0},{2}",
                                            "3,{0},{0},{1},{2}", "4,{0},{0},{1},{2},{3}"};
  return std::vformat(lines[answer.query],
                      std::make_format_args(answer.time, answer.id, answer.values[0], answer.values[1]));
}

}  // namespace braid::lr::validator
