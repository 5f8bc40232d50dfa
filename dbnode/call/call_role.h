#pragma once

#include <string>

#include "dbnode/call/procedures.h"
#include "runtime/dataflow/role.h"

namespace braid {

// Passes batches, in order, to stored procedures and emits their output rows. A step blocks for one batch's calls.
class CallRole : public Role {
 public:
  explicit CallRole(const RoleContext& context);

  Step step(Inputs& inputs, Outputs& outputs) override;
  void collect_metrics(NodeMetrics& metrics) const override { metrics.facts["mysql_version"] = version_; }

 private:
  Counters& counters_;
  Procedures procedures_;
  std::string version_;
};

}  // namespace braid
