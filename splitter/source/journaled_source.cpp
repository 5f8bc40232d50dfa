#include "splitter/source/journaled_source.h"

#include <utility>

#include "proto/error.h"
#include "runtime/text/text_format.h"

namespace braid {
namespace {

// A journal keeps the version with which it was created.
constexpr std::string_view input_journal_v1 = "input journal 1";
constexpr std::string_view input_journal_v2 = "input journal 2";

}  // namespace

std::unique_ptr<Journal> JournaledSource::open_journal(const std::filesystem::path& path) {
  const std::string_view kind = Journal::has_kind(path, input_journal_v1) ? input_journal_v1 : input_journal_v2;
  return std::make_unique<Journal>(path, kind, sizeof(Entry));
}

JournaledSource::JournaledSource(std::unique_ptr<RowSource> source, const Schema& schema,
                                 std::unique_ptr<Journal> journal, std::string name)
    : source_(std::move(source)),
      name_(std::move(name)),
      journal_(std::move(journal)),
      checksum_(Journal::has_kind(journal_->get_path(), input_journal_v1) ? row_checksum_v1 : row_checksum_v2),
      read_ahead_(schema) {
  read_expected_entry();
}

void JournaledSource::read_expected_entry() {
  if (journal_->read(&expected_.emplace())) return;
  expected_.reset();
  journal_->seek_to_entry(journal_->entries());
  journal_->truncate();
}

std::optional<Multiarray> JournaledSource::next() { return expected_ ? replay_batch() : read_new(); }

std::optional<Multiarray> JournaledSource::read_new() {
  std::optional<Multiarray> rows =
      read_ahead_.empty() ? source_->next() : std::exchange(read_ahead_, Multiarray(read_ahead_.schema()));
  if (rows && rows->empty()) return rows;
  const Entry entry = rows ? Entry{rows->size(), checksum_.compute(*rows)} : Entry{};
  journal_->add(&entry);
  return rows;
}

std::optional<Multiarray> JournaledSource::replay_batch() {
  constexpr std::string_view hint = "put it back as it was, or begin a new run";
  if (expected_->row_count == 0) {
    if (!reread_rows(1).empty()) throw Error("{} has grown since this run read it to its end; {}", name_, hint);
    return std::nullopt;
  }
  Multiarray rows = reread_rows(expected_->row_count);
  if (rows.size() < expected_->row_count || !checksum_.matches(rows, expected_->checksum)) {
    throw Error("{} has changed somewhere in rows {} to {}, which this run has already read; {}", name_,
                format_thousands(returned_row_count_ + 1), format_thousands(returned_row_count_ + expected_->row_count),
                hint);
  }
  returned_row_count_ += rows.size();
  read_expected_entry();
  return rows;
}

// Returns fewer than `count` rows only at the end of the input.
Multiarray JournaledSource::reread_rows(size_t count) {
  while (read_ahead_.size() < count) {
    std::optional<Multiarray> more = source_->next();
    if (!more) break;
    if (read_ahead_.empty()) {
      read_ahead_ = std::move(*more);
    } else {
      read_ahead_ = read_ahead_.clone();
      read_ahead_.append(*more);
    }
  }
  if (read_ahead_.size() <= count) return std::exchange(read_ahead_, Multiarray(read_ahead_.schema()));
  return std::exchange(read_ahead_, read_ahead_.slice(count, read_ahead_.size() - count)).slice(0, count);
}

}  // namespace braid
