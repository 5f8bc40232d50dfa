#pragma once

#include <optional>
#include <vector>

#include "splitter/source/source.h"

namespace braid {

// One reader's part in a batch.
struct Cut {
  bool takes_rows = false;
  RowKey last_key;
  int64_t time = no_time;  // the watermark of the reader's group after the batch
};

// Forms each batch from the readers' offers. It runs in the first reader; rows never pass through it.
//
// Where the order of rows matters, or readers share a file, a group's batch ends at the lowest last key that its
// readers offer. So the batches divide one order of all rows, whatever the number of readers and the batch size.
// Otherwise each offer is taken whole.
class BatchPlanner {
 public:
  // `plan` and `catalog` must outlive this object.
  BatchPlanner(const Plan& plan, const Catalog& catalog);

  // Readers are indexed in the order of their nodes. Throws if two readers of a stage see different files.
  void add_offer(size_t reader, const Offer& offer);
  bool has_offer(size_t reader) const { return readers_[reader].is_pending; }
  // Whether every reader's input has ended.
  bool has_ended() const;
  // Throws if a stage has read only bad rows. Call once the input has ended.
  void verify_some_valid_rows() const;

  // Returns a cut for each reader, or nothing if the next batch must wait for an offer. Only a run with a live input
  // proceeds without some, so the batches of files depend on their contents alone.
  std::vector<Cut> plan_batch() const;
  // Returns the time at which the first offered row was read.
  int64_t get_read_ns() const;
  // Removes the offers that `cuts` take rows of.
  void commit(std::span<const Cut> cuts);

 private:
  struct ReaderState {
    const NodePlan* node;
    std::optional<Offer> offer;  // its latest
    bool is_pending = false;     // no batch has taken rows of `offer`
  };
  struct Group {
    std::vector<size_t> readers;
    bool is_ordered = false;
    bool is_live = false;
  };

  bool has_rows(size_t reader) const { return has_offer(reader) && !readers_[reader].offer->has_ended; }
  void plan_group(const Group& group, std::span<Cut> cuts) const;

  std::vector<ReaderState> readers_;
  std::vector<Group> groups_;
};

}  // namespace braid
