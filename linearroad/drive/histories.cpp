#include "linearroad/drive/histories.h"

#include "linearroad/datagen/resources.h"
#include "linearroad/datagen/row_file.h"
#include "runtime/connectors/file/open_rows.h"
#include "runtime/formats/csv/formatter.h"
#include "runtime/replay/batcher.h"

namespace braid::lr {
namespace {

class MultipliedSource : public RowSource {
 public:
  MultipliedSource(const std::string& path, const Schema& schema, const Multiplication& multiplication)
      : originals_(open_rows(path, schema)), batcher_(*originals_, schema, {1 << 16, multiplication}) {}

  std::optional<Multiarray> next() override {
    while (!batcher_.fill()) continue;
    return batcher_.get_batch().empty() ? std::nullopt : std::optional(batcher_.take());
  }

 private:
  std::unique_ptr<RowSource> originals_;
  Batcher batcher_;
};

// An upper bound for every copy, since the last has the largest ids.
uint64_t measure_last_copy_bytes(const std::string& path, const Schema& schema, const Multiplication& multiplication) {
  uint64_t bytes = 0;
  CsvFormatter formatter;
  const auto source = open_rows(path, schema);
  while (const auto rows = source->next()) {
    Multiarray copy(schema);
    Multiplier(*rows, multiplication).append_copy(multiplication.copies - 1, 0, rows->size(), copy);
    bytes += formatter.format(copy).size();
  }
  return bytes;
}

}  // namespace

void write_multiplied(const std::string& history, const Schema& schema, const Multiplication& multiplication,
                      const std::filesystem::path& path) {
  if (is_replayable_input(history)) {
    require_disk_space(path, measure_last_copy_bytes(history, schema, multiplication) * multiplication.copies,
                       "multiply less, or use a history of only the rows that are asked for");
  }
  MultipliedSource copies(history, schema, multiplication);
  write_rows(copies, schema, FileFormat::csv, path);
}

}  // namespace braid::lr
