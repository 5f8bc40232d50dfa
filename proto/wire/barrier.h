#pragma once

#include <cstdint>
#include <vector>

#include "proto/plan/plan.h"

// A checkpoint is every node's state between two batches, and is identified by the sequence number of the second. So
// checkpoint 0 is the start.
namespace braid {

// The current phase of checkpointing. The reader injects one barrier at a time. Every later message downstream carries
// it, so a node sees the barrier before it can process the barrier's batch. Acknowledgements travel upstream the same
// way.
struct Barrier {
  enum class Phase : uint8_t {
    none,
    prepare,  // save large state one partition at a time, while rows are processed
    seal,     // save the remaining state
    suspend,  // the end of the stream that follows is not the end of the input
  };

  uint64_t number = 0;  // increases with each barrier
  Phase phase = Phase::none;
  uint64_t checkpoint = 0;  // the checkpoint to commit or, during `prepare`, the one to retain
  bool paced = false;       // output rows must not wait for the disk
};

// Acknowledges that a node and all nodes downstream of it have completed barrier `number`.
struct BarrierAck {
  uint64_t number = 0;
  bool failed = false;  // some snapshot could not be saved
};

// Returns the latest checkpoint of which every node has a snapshot, or 0 if there is none.
uint64_t find_latest_complete_checkpoint(const Plan& plan,
                                         const std::vector<std::vector<uint64_t>>& checkpoints_by_node);

}  // namespace braid
