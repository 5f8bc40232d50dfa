#include <filesystem>
#include <format>

#include "proto/wire/control.h"
#include "proto/wire/message.h"
#include "runtime/formats/packed/packed_file.h"
#include "tests/fuzz/fuzzing.h"

using namespace braid;
using namespace braid::test;

// Writes inputs of the binary formats for the fuzzers to start from, under the directory argv[1].
int main(int /*argc*/, char** argv) {
  const std::filesystem::path directory = argv[1];
  for (const char selector : {'\0', '\1'}) {
    Multiarray rows(select_schema(selector), 2);
    for (size_t column = 0; column < rows.schema().columns.size(); ++column) {
      for (size_t row = 0; row < rows.size(); ++row) rows.set(column, row, 0);
    }
    const std::string name = std::format("rows-{}", int{selector});
    const std::string header = encode_header({.rows = rows.size()});
    replace_file(directory / "message" / name,
                 std::string{selector, static_cast<char>(header.size())} + header + std::string(rows.pack().text()));
    replace_file(directory / "packed" / name, selector + encode_packed_block(rows) + encode_packed_trailer());
  }
  const Plan plan{.nodes = {{.role = ReaderPlan{}}, {.role = ShardPlan{}}, {.role = MergerPlan{}}}, .links = {{}}};
  for (const control::Message& message : std::vector<control::Message>{
           control::Assignment{plan}, control::Ready{}, control::Start{}, control::Status{}, control::Failure{}}) {
    replace_file(directory / "message" / std::format("control-{}", message.index()), "\2\2" + control::encode(message));
  }
}
