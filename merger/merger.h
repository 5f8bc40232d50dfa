#pragma once

#include <optional>

#include "merger/writer.h"
#include "runtime/dataflow/role.h"

namespace braid {

// mergestreams: forwards rows as they arrive or, for a later stage, in batch order. With a combine function, zips each
// batch instead. In the last layer, the rows go to a Writer.
class Merger : public Role {
 public:
  explicit Merger(const RoleContext& context);

  void start(const std::vector<std::string>& addresses) override;
  Step step(Inputs& inputs, Outputs& outputs) override;
  void save(SnapshotWriter& snapshot) override;
  void restore(SnapshotReader& snapshot) override;
  void collect_metrics(NodeMetrics& metrics) const override;

 private:
  std::optional<Batch> take_batch(Inputs& inputs) const;

  const CombineFunction* combine_ = nullptr;
  bool in_order_;
  std::optional<Writer> writer_;
};

}  // namespace braid
