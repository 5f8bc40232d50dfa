#include "linearroad/validator/row_files.h"

#include <algorithm>

#include "runtime/connectors/file/open_rows.h"
#include "runtime/formats/packed/packed_file.h"
#include "runtime/os/output_file.h"

namespace braid::lr::validator {

RowFiles::RowFiles(std::vector<std::string> paths, const Schema& schema) : paths_(std::move(paths)), schema_(schema) {
  std::erase(paths_, "");
  if (std::ranges::all_of(paths_, is_replayable_input)) return;
  ScratchFile scratch_file;
  OutputFile copy(scratch_file.get_path());
  copy.write(encode_packed_header(schema));
  read([&](const Multiarray& rows) { copy.write(encode_packed_block(rows)); });
  copy.write(encode_packed_trailer());
  copy.close();
  paths_ = {scratch_file.get_path()};
  scratch_file_ = std::move(scratch_file);
}

Rows RowFiles::get_rows() {
  if (paths_.empty()) return {};
  return [this](const auto& consume) { read(consume); };
}

void RowFiles::read(const std::function<void(const Multiarray&)>& consume) {
  const std::unique_ptr<RowSource> source = open_rows(paths_, schema_);
  row_count_ = 0;
  while (const std::optional<Multiarray> rows = source->next()) {
    row_count_ += rows->size();
    if (!rows->empty()) consume(*rows);
  }
  if (!scratch_file_) digests_ = source->digests();
}

}  // namespace braid::lr::validator
