#include "splitter/source/journaled_source.h"

#include <gmock/gmock.h>

#include <array>

#include "proto/declarations.h"
#include "runtime/storage/checksum.h"
#include "tests/support/errors.h"
#include "tests/support/files.h"

namespace braid::test {
namespace {

using testing::HasSubstr;
using TextRows = std::vector<std::array<std::string, 2>>;

const Schema two_texts = make_schema({"test.two_texts", {{"a", {Meaning::text}}, {"b", {Meaning::text}}}});

// How a source divides its rows into batches, and fills their text heaps.
struct SourceLayout {
  size_t batch_rows;
  bool reversed_columns = false;
  bool unused_text = false;
};

class TextSource : public RowSource {
 public:
  TextSource(TextRows rows, SourceLayout layout) : rows_(std::move(rows)), layout_(layout) {}

  std::optional<Multiarray> next() override {
    if (next_row_ == rows_.size()) return std::nullopt;
    Multiarray batch(two_texts, std::min(layout_.batch_rows, rows_.size() - next_row_));
    if (layout_.unused_text) batch.keep_text("the text of a skipped row");
    for (size_t row = 0; row < batch.size(); ++row, ++next_row_) {
      for (const size_t column : {layout_.reversed_columns, !layout_.reversed_columns}) {
        batch.set(column, row, batch.keep_text(rows_[next_row_][column]));
      }
    }
    return batch;
  }

 private:
  TextRows rows_;
  SourceLayout layout_;
  size_t next_row_ = 0;
};

class InputJournal : public testing::Test {
 protected:
  InputJournal() {
    for (size_t i = 0; i < 30; ++i) rows.push_back({std::string(i, 'a'), std::string(i * 7 % 23, 'b')});
  }

  size_t read_all(const TextRows& input, SourceLayout layout) const {
    JournaledSource source(std::make_unique<TextSource>(input, layout), two_texts, JournaledSource::open_journal(path),
                           "input");
    size_t row_count = 0;
    while (const std::optional<Multiarray> batch = source.next()) row_count += batch->size();
    source.commit();
    return row_count;
  }

  // Writes the entries of the first two batches.
  void write_version_1(SourceLayout layout) const {
    std::filesystem::remove(path);
    Journal journal(path, "input journal 1", 2 * sizeof(uint64_t));
    TextSource source(rows, layout);
    for (int i = 0; i < 2; ++i) {
      const Multiarray batch = source.next().value();
      const std::array<uint64_t, 2> entry{batch.size(), compute_checksum(batch.pack().text())};
      journal.add(&entry);
    }
    journal.flush();
  }

  void expect_changes_rejected() const {
    std::vector<TextRows> changed(4, rows);
    changed[0][9][0].back() = 'x';
    changed[1][2][0].back() = 'x';
    std::swap(changed[2][10][0], changed[2][10][1]);
    std::swap(changed[3][10], changed[3][11]);
    for (const TextRows& input : changed) {
      EXPECT_THAT(get_error_message([&] { read_all(input, {7}); }), HasSubstr("input has changed somewhere in rows"));
    }
  }

  ScratchDirectory directory;
  std::filesystem::path path = directory / "journal";
  TextRows rows;
};

TEST_F(InputJournal, ComparesValuesIndependentlyOfBatchAndHeapLayout) {
  const std::vector<SourceLayout> layouts{{1}, {7}, {7, true}, {7, false, true}, {100, true, true}};
  for (const SourceLayout& first : layouts) {
    std::filesystem::remove(path);
    ASSERT_EQ(read_all(rows, first), rows.size());
    EXPECT_TRUE(Journal::has_kind(path, "input journal 2"));
    for (const SourceLayout& second : layouts) EXPECT_EQ(read_all(rows, second), rows.size());
    expect_changes_rejected();
  }
}

TEST_F(InputJournal, VerifiesAndExtendsVersion1) {
  write_version_1({7});
  EXPECT_EQ(read_all(rows, {4, true, true}), rows.size());
  EXPECT_EQ(read_all(rows, {100}), rows.size());
  expect_changes_rejected();
  write_version_1({7, true, true});
  EXPECT_EQ(read_all(rows, {7, true, true}), rows.size());
}

}  // namespace
}  // namespace braid::test
