#pragma once

#include <memory>
#include <optional>

#include "runtime/dataflow/role.h"
#include "splitter/batch_planner.h"
#include "splitter/checkpoint_schedule.h"
#include "splitter/pacer.h"
#include "splitter/source/source.h"

namespace braid {

// Sends its source's slice of each numbered batch. The first reader leads: it plans the batches, paces them, and
// injects checkpoint barriers between them. The others receive their cuts on a link from it, and reply with their
// offers.
class Reader : public Role {
 public:
  explicit Reader(const RoleContext& context);

  void start(const std::vector<std::string>& addresses) override;
  Step step(Inputs& inputs, Outputs& outputs) override;
  void save(SnapshotWriter& snapshot) override;
  void restore(SnapshotReader& snapshot) override;
  void stop(bool drain) override;
  void collect_metrics(NodeMetrics& metrics) const override;

 private:
  Step lead(Outputs& outputs);
  Step follow(Inputs& inputs, Outputs& outputs);
  // These return nullopt if the batch at `time` can proceed, and otherwise the result for `step`.
  std::optional<Step> await_due_time(int64_t time, Outputs& outputs);
  std::optional<Step> start_pacer(int64_t time, Outputs& outputs);
  bool is_paced(int64_t time) const;

  void send_batch(const std::vector<Cut>& cuts, Outputs& outputs);
  void send_slice(const Cut& cut, BatchMetadata metadata, Outputs& outputs);
  Step end_input(Outputs& outputs);
  Step end_early(Outputs& outputs);
  Step end_stream(Outputs& outputs);

  const RoleContext& context_;
  const ReaderPlan& plan_;
  const Schema& output_schema_;
  size_t index_;  // among the readers
  std::unique_ptr<Source> source_;
  Watermark watermark_;
  std::map<int64_t, uint64_t> rows_by_minute_;

  // The leader's.
  BatchPlanner planner_;
  Pacer pacer_;
  std::optional<CheckpointSchedule> checkpoints_;
  bool ends_early_ = false;

  bool is_suspended_ = false;  // stopped, and not drained
  bool has_offered_ = false;
};

}  // namespace braid
