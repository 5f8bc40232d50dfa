#pragma once

#include "runtime/dataflow/role.h"

namespace braid {

// splitstream: partitions each batch by a route function, and broadcasts the rows that a broadcast function selects.
class Splitter : public Role {
 public:
  explicit Splitter(const RoleContext& context);

  Step step(Inputs& inputs, Outputs& outputs) override;
  void save(SnapshotWriter& /*snapshot*/) override {}

 private:
  const Routing& route(const Multiarray& rows);

  const RouteFunction* route_;
  const BroadcastFunction* broadcast_ = nullptr;
  bool merges_readers_;  // its inputs are readers of rows in time order
  Routing routing_;
};

}  // namespace braid
