#pragma once

#include <expected>
#include <memory>

#include "proto/batch/batch.h"
#include "runtime/dataflow/role.h"

namespace braid {

// A batch with long texts takes no more rows once they have this size.
constexpr size_t max_batch_text_bytes = 4 << 20;

// The order of the rows of all readers. Rows with equal keys are in one reader, and keep their order.
struct RowKey {
  int64_t clock = no_time;  // the watermark of the row's own file, once it has read the row
  uint64_t file = 0;        // counts through the read stages' files
  uint64_t offset = 0;      // of the end of the row's chunk

  auto operator<=>(const RowKey&) const = default;
};

// What a source could contribute to the next batch.
struct Offer {
  bool has_ended = false;
  bool is_idle = false;    // it does not hold back the watermark of other readers
  bool is_stripe = false;  // of a file that several readers share
  RowKey last_key;
  int64_t time = no_time;  // the source's watermark after the rows
  int64_t read_ns = 0;     // when the first row was read
  uint64_t file_list_checksum = 0;
  uint64_t sent_row_count = 0;
  uint64_t bad_row_count = 0;
};

// The input of one reader, with a position that a checkpoint saves. Any method may throw to fail the run.
class Source {
 public:
  virtual ~Source() = default;

  // Called once, after any `restore`. Nothing is read before that, because an unpaced row is due when it is read.
  virtual void start() = 0;
  // Does a bounded amount of work, and never waits for input. Returns the offer if it is complete, and otherwise the
  // Step for the reader to return. After an offer, call `take` before the next `poll`.
  virtual std::expected<Offer, Step> poll() = 0;
  // Does a bounded amount of reading ahead, while the offer waits for other readers. Returns whether there was any.
  virtual bool prefetch() { return false; }
  // Removes and returns the offered rows up to `last_key`, as the source's slice of the batch with `metadata`. If the
  // reader's output is sequenced, they have their clocks.
  virtual Multiarray take(const RowKey& last_key, const BatchMetadata& metadata) = 0;
  // Ends the input after the rows that have been read.
  virtual void close() = 0;

  // Writes the position after the rows taken so far, which are those before batch `batch_sequence`, to `state`.
  virtual void save(uint64_t batch_sequence, StateWriter& state) = 0;
  virtual void restore(StateReader& state) = 0;
  // The file that must be durable before the saved position counts.
  virtual std::filesystem::path get_journal_path() const = 0;
  // Whether an earlier process had read beyond batch `batch_sequence`.
  virtual bool is_replaying(uint64_t batch_sequence) const = 0;

  // Sets `metrics.input`, and adds the counters of skipped rows and lines.
  virtual void add_metrics(NodeMetrics& metrics) const = 0;
};

// Returns the source of the reader `context.node`. Binds any port, and blocks while it verifies that a resumed run's
// input is unchanged. `context` must outlive the result.
std::unique_ptr<Source> make_source(const RoleContext& context);

// Returns the schema in which the reader `context.node` sends its rows.
const Schema& get_output_schema(const RoleContext& context);
// Returns the number of reader processes in the stage of `context.node`.
uint32_t count_stage_readers(const RoleContext& context);

}  // namespace braid
