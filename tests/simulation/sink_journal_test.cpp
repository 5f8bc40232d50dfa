#include <gmock/gmock.h>

#include <format>

#include "proto/declarations.h"
#include "runtime/connectors/file/file_sink.h"
#include "tests/simulation/simulated_disk.h"
#include "tests/support/errors.h"
#include "tests/support/files.h"

namespace braid::test {
namespace {

using testing::HasSubstr;

// A sink of rows of one text, each of which is written as a line.
class SinkJournal : public testing::Test {
 protected:
  SinkJournal() { restart(); }

  // Replaces the sink, as after a crash of its process.
  void restart(const std::string& snapshot_name = "") {
    sink.emplace(output_path, journal_path, 5000);
    if (!snapshot_name.empty()) {
      SnapshotReader snapshot(directory / snapshot_name);
      sink->restore(snapshot);
    }
    sink->open();
  }

  void save_snapshot(const std::string& name) {
    SimulatedIoExecutor::DurableSizes durable_sizes;
    SimulatedIoExecutor executor(durable_sizes);
    SnapshotWriter snapshot(executor, directory / "draft", [] {});
    sink->save(snapshot);
    snapshot.commit(directory / name);
    while (executor.has_jobs()) executor.run_job();
  }

  // Writes the rows of the part that the sink does not have, and returns their number.
  size_t write_part(uint64_t sequence, uint64_t first_row, const std::vector<std::string>& lines, bool is_last_part) {
    Batch part{
        .metadata = {sequence}, .rows = Multiarray(schema), .first_row = first_row, .is_last_part = is_last_part};
    for (const std::string& line : lines) part.rows.push_back(part.rows.keep_text(line));
    const size_t first = sink->begin_part(part);
    std::string text;
    for (const std::string& line : std::span(lines).subspan(first)) text += line + "\n";
    if (first < lines.size()) sink->write(sink->make_entry(part, first, lines.size() - first), text);
    return lines.size() - first;
  }

  static std::string format_row(uint64_t sequence) { return std::format("row of batch {:06}", sequence); }
  // Replays batches of one row each, and returns the number of rows written.
  size_t write_batches(uint64_t first, uint64_t end) {
    size_t row_count = 0;
    for (uint64_t sequence = first; sequence < end; ++sequence)
      row_count += write_part(sequence, 0, {format_row(sequence)}, true);
    return row_count;
  }
  void expect_batches(uint64_t batch_count) const {
    std::string expected;
    for (uint64_t sequence = 0; sequence < batch_count; ++sequence) expected += format_row(sequence) + "\n";
    EXPECT_TRUE(read_file(output_path) == expected);
    EXPECT_EQ(sink->get_metrics().rows, batch_count);
  }

  const Schema schema = make_schema({"test.lines", {{"line", {Meaning::text}}}});
  const ScratchDirectory directory;
  const std::filesystem::path output_path = directory / "out.csv";
  const std::filesystem::path journal_path = directory / "journal";
  std::optional<FileSink> sink;
};

TEST_F(SinkJournal, DoesNotGrowWithWriteCount) {
  for (uint64_t first = 0; first < 30'000; first += 100) {
    write_batches(first, first + 100);
    ASSERT_LT(file_size(journal_path), 300'000);
  }
}

TEST_F(SinkJournal, KeepsEveryRowWhenRestoredFromBeforeItsSummary) {
  write_batches(0, 5000);
  save_snapshot("old");
  write_batches(5000, 12'000);
  save_snapshot("new");
  write_batches(12'000, 12'010);
  for (const auto& [snapshot_name, first] : {std::pair("new", 12'000), {"old", 5000}, {"", 0}}) {
    restart(snapshot_name);
    EXPECT_EQ(write_batches(first, 12'010), 0) << snapshot_name;
    expect_batches(12'010);
  }
}

TEST_F(SinkJournal, RewritesFromCheckpointIfSummarizedRowsWereLost) {
  write_batches(0, 5000);
  save_snapshot("snapshot");
  write_batches(5000, 12'000);
  // A machine crash can leave zeros in the middle of a file.
  directory.write("out.csv", read_file(output_path).replace(120'000, 100, 100, '\0'));
  restart("snapshot");
  EXPECT_EQ(write_batches(5000, 12'000), 7000);
  expect_batches(12'000);
}

TEST_F(SinkJournal, RewritesFromCheckpointOrStartIfSummaryIsCorrupt) {
  write_batches(0, 100);
  save_snapshot("snapshot");
  write_batches(100, 200);
  for (const auto& [snapshot_name, first] : {std::pair("snapshot", 100), {"", 0}}) {
    resize_file(journal_path, 60);
    restart(snapshot_name);
    EXPECT_EQ(write_batches(first, 200), 200 - first);
    expect_batches(200);
  }
}

TEST_F(SinkJournal, RejectsSnapshotOfOtherOutput) {
  write_batches(0, 10);
  save_snapshot("snapshot");
  directory.write("out.csv", read_file(output_path).replace(0, 1, "R"));
  EXPECT_THAT(get_error_message([&] { restart("snapshot"); }), HasSubstr("out.csv has changed before offset 200"));
}

TEST_F(SinkJournal, ContinuesStreamedBatchWhosePartsEndElsewhere) {
  write_part(3, 0, {"a", "a long text"}, false);
  write_part(3, 2, {"c", "d", "e"}, false);
  resize_file(output_path, file_size(output_path) - 3);
  restart();
  EXPECT_EQ(write_part(3, 0, {"a"}, false), 0);
  EXPECT_EQ(write_part(3, 1, {"a long text", "c", "d"}, false), 1);
  EXPECT_EQ(write_part(3, 4, {"e", "f"}, false), 2);
  write_part(3, 6, {}, true);
  restart();
  EXPECT_EQ(write_part(3, 0, {"the table has changed"}, true), 0);
  EXPECT_EQ(write_part(4, 0, {"g"}, true), 1);
  EXPECT_EQ(read_file(output_path), "a\na long text\nc\nd\ne\nf\ng\n");
}

TEST_F(SinkJournal, RejectsOtherRowsOfPartlyWrittenStreamedBatch) {
  write_part(3, 0, {"a", "a long text"}, false);
  const auto expect_rejection = [&](uint64_t sequence, const std::vector<std::string>& lines, bool is_last_part) {
    restart();
    EXPECT_THAT(get_error_message([&] { write_part(sequence, 0, lines, is_last_part); }),
                HasSubstr("has 2 of the rows that batch 3 produced before the failure"));
  };
  expect_rejection(3, {"a", "a long test", "c"}, false);
  expect_rejection(3, {"a"}, true);
  expect_rejection(4, {"a", "a long text"}, true);
  EXPECT_EQ(read_file(output_path), "a\na long text\n");
}

TEST_F(SinkJournal, ConvertsVersion1AndStreamsItsPartlyWrittenBatch) {
  sink.reset();
  std::filesystem::remove(journal_path);
  directory.write("out.csv", "a\nb\n");
  {
    Journal journal(journal_path, "answer journal 1", 72);
    const std::array<uint64_t, 9> entry{0, 3, 4, 0, 2, 0, 0, 4, compute_checksum("a\nb\n")};
    journal.seek_to_entry(0);
    journal.add(entry.data());
    journal.flush();
  }
  restart();
  EXPECT_TRUE(Journal::has_kind(journal_path, "answer journal 2"));
  restart();
  EXPECT_EQ(write_part(3, 0, {"a", "b", "c"}, false), 1);
  EXPECT_THAT(get_error_message([&] { write_part(3, 3, {"d", "e"}, true); }), HasSubstr("3 of the 4 rows"));
  restart();
  EXPECT_EQ(write_part(3, 0, {"a", "b", "c", "d"}, true), 1);
  EXPECT_EQ(read_file(output_path), "a\nb\nc\nd\n");
}

}  // namespace
}  // namespace braid::test
