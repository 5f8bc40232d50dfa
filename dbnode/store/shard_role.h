#pragma once

#include <map>
#include <memory>
#include <string>

#include "dbnode/store/store.h"
#include "runtime/dataflow/role.h"

namespace braid {

// Makes one shard available for queries: loads the shard unless it is stored, and supervises a managed server.
class ShardRole : public Role {
 public:
  explicit ShardRole(const RoleContext& context);

  std::optional<std::string> address() const override;
  Step step(Inputs& inputs, Outputs& outputs) override;
  std::string get_dependency_fingerprint() const override { return dependency_fingerprint_; }
  void collect_metrics(NodeMetrics& metrics) const override;

 private:
  void check_tables(const ShardPlan& plan);

  const RoleContext& context_;
  std::unique_ptr<OpenShard> shard_;
  std::map<std::string, std::string> properties_;
  std::string dependency_fingerprint_;
};

}  // namespace braid
