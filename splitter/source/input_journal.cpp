#include "splitter/source/input_journal.h"

#include "proto/detail/format_text.h"
#include "runtime/formats/input_file.h"
#include "runtime/storage/recovery_files.h"
#include "runtime/text/text_format.h"
#include "splitter/source/row_checksum.h"

namespace braid {
namespace {

constexpr std::string_view file_journal_kind = "file journal 1";
constexpr std::string_view restore_hint = "put it back as it was, or begin a new run";

}  // namespace

struct stat get_file_status(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) throw Error("cannot read {}: {}", path, errno_text());
  return status;
}

uint64_t get_file_identity(const std::string& path, const struct stat& status) {
  const std::array<int64_t, 5> fields{status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec,
                                      status.st_ctim.tv_sec, status.st_ctim.tv_nsec};
  return compute_checksum(path + std::string(get_bytes(fields)));
}

InputJournal::InputJournal(const RoleContext& context, std::span<const std::string> paths)
    : plan_(std::get<ReaderPlan>(context.node.role)) {
  const RecoveryFiles files(context.plan, context.node);
  std::vector<Entry> latest;
  for (size_t i = 0; i < journals_.size(); ++i) {
    journals_[i] = std::make_unique<Journal>(i == 0 ? files.get_journal_path() : files.get_second_journal_path(),
                                             file_journal_kind, sizeof(Entry));
    std::vector<Entry> entries;
    for (Entry entry{}; journals_[i]->read(&entry);) entries.push_back(entry);
    if (entries.empty() || entries.size() <= entries[0].count || (!latest.empty() && entries[0].key < latest[0].key))
      continue;
    latest = std::move(entries);
    current_ = i;
  }
  if (latest.empty()) {
    write(std::vector<FileMark>(paths.size()));
    return;
  }
  if (latest[0].count != paths.size()) {
    throw Error("{} read {} files of {}, and would now read {}; {}", context.node.name, latest[0].count,
                join_text(plan_.inputs, " and "), paths.size(), restore_hint);
  }
  for (size_t i = 0; i < paths.size(); ++i) verify_file(paths[i], latest[1 + i]);
  first_batch_ = latest[0].key;
  expected_.assign_range(std::span(latest).subspan(1 + paths.size()));
  journals_[current_]->seek_to_entry(latest.size());
  journals_[current_]->truncate();
}

void InputJournal::verify_file(const std::string& path, const Entry& mark) const {
  if ((mark.count == 0 && mark.is_complete == 0) || mark.key == get_file_identity(path, get_file_status(path))) return;
  InputFile file(path);
  file.set_encoding(plan_.csv.encoding);
  while (file.get_offset() < mark.count && !file.peek().empty())
    file.consume(std::min<uint64_t>(file.peek().size(), mark.count - file.get_offset()));
  if (file.get_offset() < mark.count) {
    throw Error("{} is shorter than it was: this run has read {} bytes of it; {}", path, format_thousands(mark.count),
                restore_hint);
  }
  if (mark.count > 0 && file.get_position(mark.count).checksum.value() != mark.checksum) {
    throw Error("{} has changed somewhere in its first {} bytes, which this run has already read; {}", path,
                format_thousands(mark.count), restore_hint);
  }
  if (mark.is_complete != 0 && !file.peek().empty())
    throw Error("{} has grown since this run read it to its end; {}", path, restore_hint);
}

void InputJournal::write(std::span<const FileMark> marks) {
  Journal& journal = *journals_[current_];
  journal.seek_to_entry(0);
  journal.truncate();
  const auto add = [&](const Entry& entry) { journal.add(&entry); };
  add({.key = first_batch_, .count = marks.size()});
  for (const FileMark& mark : marks) add({mark.identity, mark.checked_bytes, mark.checksum, mark.is_complete});
  for (const Entry& entry : expected_) add(entry);
  journal.flush();
}

void InputJournal::truncate(uint64_t batch_sequence, std::span<const FileMark> marks) {
  if (batch_sequence <= first_batch_) return;
  skip_to(batch_sequence);
  first_batch_ = batch_sequence;
  current_ = 1 - current_;
  write(marks);
}

// Drops the slices before the checkpoint that the reader restored.
void InputJournal::skip_to(uint64_t batch_sequence) {
  while (!expected_.empty() && expected_.front().key < batch_sequence) expected_.pop_front();
}

void InputJournal::append(const Entry& entry) {
  journals_[current_]->add(&entry);
  journals_[current_]->flush();
}

void InputJournal::add_slice(const BatchMetadata& metadata, const Multiarray& rows, uint64_t previous_row_count) {
  if (metadata.sequence < first_batch_) return;
  skip_to(metadata.sequence);
  const Entry entry{metadata.sequence, rows.size(), rows.empty() ? 0 : row_checksum_v2.compute(rows) + metadata.time};
  if (expected_.empty()) return append(entry);
  const Entry expected = expected_.front();
  const std::string inputs = join_text(plan_.inputs, " or ");
  if (expected.key == end_of_stream ||
      (expected.count < entry.count && expected_.size() > 1 && expected_[1].key == end_of_stream)) {
    if (rows.empty()) return;
    throw Error("{} has grown since this run read it to its end; {}", inputs, restore_hint);
  }
  if (expected.key != entry.key || expected.count != entry.count || expected.checksum != entry.checksum) {
    throw Error("{} has changed somewhere in rows {} to {}, which this run has already read; {}", inputs,
                format_thousands(previous_row_count + 1), format_thousands(previous_row_count + expected.count),
                restore_hint);
  }
  expected_.pop_front();
}

void InputJournal::add_end(uint64_t batch_sequence, uint64_t row_count) {
  skip_to(batch_sequence);
  if (std::ranges::any_of(expected_, [](const Entry& entry) { return entry.count > 0; })) {
    throw Error("{} is shorter than it was: this run has read beyond row {}; {}", join_text(plan_.inputs, " or "),
                format_thousands(row_count), restore_hint);
  }
  if (expected_.empty() || expected_.back().key != end_of_stream) {
    append(expected_.emplace_back(Entry{.key = end_of_stream}));
  }
}

}  // namespace braid
