#include "runtime/connectors/file/bad_row_file.h"

#include <format>

#include "runtime/formats/csv/cells.h"
#include "runtime/os/directories.h"

namespace braid {
namespace {

std::string format_bad_row_cell(std::string_view text) {
  std::string written(2 * text.size() + 3, '\0');
  written.resize(csv::write_formula_escaped_text(text, written.data()) - written.data());
  return written;
}

}  // namespace

void BadRowFile::truncate() {
  written_bytes_ = exists(path_) ? std::min<uint64_t>(written_bytes_, file_size(path_)) : 0;
  if (written_bytes_ == 0) {
    remove(path_);
  } else {
    resize_file(path_, written_bytes_);
  }
}

void BadRowFile::add(const std::string& file, const SkippedRow& row) {
  const std::scoped_lock lock(mutex_);
  if (!file_) {
    create_directory_tree(path_.parent_path());
    file_.emplace(path_, OutputFile::Mode::keep).seek(written_bytes_);
  }
  const std::string text =
      std::format("{}{},{},{},{}\n", written_bytes_ == 0 ? "file,line,cause,row\n" : "", format_bad_row_cell(file),
                  row.line, format_bad_row_cell(row.cause), format_bad_row_cell(row.text));
  file_->write(text);
  written_bytes_ += text.size();
  if (row_count_++ == 0) first_failure_ = std::format("{}:{}: {}", file, row.line, row.cause);
}

}  // namespace braid
