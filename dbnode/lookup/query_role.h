#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "dbnode/lookup/lookup_pool.h"
#include "runtime/dataflow/role.h"

namespace braid {

// Looks up one stage's requests in one shard. Whenever a connection is free, the requests that have arrived are
// submitted, so lookup batches grow with the load. At most one per connection is in flight; further requests stay
// queued on their links, which applies backpressure. Lookups of requests with many matches are made smaller, and
// their output is streamed.
class QueryRole : public Role {
 public:
  QueryRole(const RoleContext& context, std::unique_ptr<LookupPool> pool);

  void start(const std::vector<std::string>& addresses) override;
  Step step(Inputs& inputs, Outputs& outputs) override;
  void save(SnapshotWriter& /*snapshot*/) override {}

 private:
  // A contiguous range of a LookupBatch's requests that come from one input batch.
  struct BatchSlice {
    BatchMetadata metadata;
    size_t request_count;
    bool ends_batch;
  };
  struct LookupBatch {
    // Removes and returns all but the last `remaining_count` requests.
    LookupBatch take_prefix(size_t remaining_count);

    Multiarray requests;
    std::vector<BatchSlice> slices;
  };

  bool advance_input_batch(Inputs& inputs);
  bool submit_requests(Inputs& inputs);
  void emit_outputs(const LookupBatch& lookup_batch, Answers result, Outputs& outputs);
  void adapt_request_limit(const Multiarray& requests, const Multiarray& result);
  Frontier get_output_frontier(Inputs& inputs) const;

  const QueryPlan& plan_;
  const QueryFunction& function_;
  const Schema* sequenced_schema_;  // the output schema with sequence keys, if a later stage needs them
  Counters& counters_;
  std::unique_ptr<LookupPool> pool_;
  std::optional<Batch> current_batch_;  // the input batch, or part of one, that has unsubmitted requests
  size_t next_request_index_ = 0;
  size_t request_limit_;  // of the next lookup batch
  std::deque<LookupBatch> in_flight_;
  Multiarray pending_output_;  // unsent output rows of the oldest incomplete batch
};

}  // namespace braid
