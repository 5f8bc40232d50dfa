#pragma once

#include <sys/stat.h>

#include <deque>
#include <memory>

#include "proto/plan/plan.h"
#include "runtime/formats/file_reader.h"
#include "runtime/formats/read_options.h"
#include "splitter/source/file_watermarks.h"
#include "splitter/source/input_journal.h"

namespace braid {

// One file of a FileSource: its rows with their clocks, and the position after those that were sent. The file is open
// only between `load` and its end, `close` or `unload`.
class FilePartition {
 public:
  // What the partitions of a reader have in common.
  struct Settings {
    const Schema& schema;
    const ReaderPlan& plan;
    Counters& counters;
    ReadOptions options;
    bool reads_ahead = false;  // so that a small file is closed as soon as it is loaded
  };

  // Consecutive rows of the file.
  struct Chunk {
    int64_t get_clock(size_t row) const;
    // Returns the first row at or after `first` whose clock is above `clock`, or the row count.
    size_t find_first_after(size_t first, int64_t clock) const;

    Multiarray rows;
    FilePosition end;
    std::vector<int64_t> clocks;  // empty if they are the times of an ordered schema, or all 0
  };

  // `settings` must outlive the partition.
  FilePartition(std::string path, const Settings& settings);

  // Does a bounded amount of the first pass, if the watermark needs one. Returns true once nothing is left to do.
  bool build_index();
  // Reads at most one chunk. Returns true if the next row is loaded, or if the file has ended.
  bool load();
  // Reads one more chunk, if the file is open and few rows are waiting. Returns whether it did.
  bool prefetch();
  bool is_loaded() const { return is_loaded_; }
  // Whether a row has been consumed. Requires a loaded row.
  bool has_begun() const { return unsent_.size() > 1 || next_row_ > 0 || sent_position_.file.offset > 0; }
  bool has_ended() const { return at_end_ && chunks_.empty(); }
  // Returns the clock of the next row if that is loaded, and otherwise a lower bound.
  int64_t get_next_clock() const;
  // These require a loaded row. `consume` passes over `row_count` rows of the chunk.
  const Chunk& get_chunk() const { return chunks_.front(); }
  size_t get_next_row() const { return next_row_; }
  void consume(size_t row_count);
  // Moves the saved position past `row_count` consumed rows.
  void mark_sent(size_t row_count);

  bool is_open() const { return reader_ != nullptr; }
  // Closes the file, and keeps the loaded rows.
  void close() { reader_.reset(); }
  // Closes the file, and drops the loaded rows. Requires that no row has been consumed.
  void unload();

  const std::string& get_path() const { return path_; }
  // What a resumed run must find unchanged.
  const FileMark& get_mark() const { return mark_; }
  const FileDigest& get_digest() const { return digest_; }
  void save(StateWriter& state) const;
  void restore(StateReader& state);

 private:
  struct Position {
    void persist(auto& state) { state(file, watermark); }

    FilePosition file;
    ObservedWatermark::State watermark;
  };

  // A chunk that was loaded, and of which some rows are not sent.
  struct UnsentChunk {
    size_t row_count;
    Position end;
    uint64_t far_future_count;
  };

  void open(ReadOptions options);
  size_t count_lookahead_rows() const;
  void rewind();
  void read_chunk();
  bool has_lookahead() const;
  void compute_clocks();
  void set_mark(const FilePosition& position);

  std::string path_;
  const Settings& settings_;
  struct stat listed_status_;
  std::unique_ptr<FileReader> reader_;
  TimeIndex index_;
  FilePosition read_position_;
  uint64_t reported_offset_ = 0;  // the skipped lines before this have been reported
  bool at_end_ = false;

  std::deque<Chunk> chunks_;  // only the first can have its clocks
  bool is_loaded_ = false;    // it has
  size_t next_row_ = 0;
  uint64_t rows_to_skip_ = 0;
  ObservedWatermark::State watermark_;  // at the end of the last chunk that was loaded

  std::deque<UnsentChunk> unsent_;
  Position sent_position_;
  uint64_t sent_row_count_ = 0;  // after `sent_position_`
  FileMark mark_;
  FileDigest digest_;
};

}  // namespace braid
