#include "dbnode/call/call_role.h"

#include "dbnode/store/server_files.h"
#include "proto/batch/sequence_key.h"
#include "proto/wire/failure_kind.h"

namespace braid {

CallRole::CallRole(const RoleContext& context)
    : counters_(context.counters),
      procedures_(context.plan, context.node, context.catalog, get_server_files(context), context.show_progress),
      version_(procedures_.get_connection().select_one("SELECT VERSION()")) {}

Step CallRole::step(Inputs& inputs, Outputs& outputs) try {
  const std::optional<Inputs::BatchParts> parts = inputs.take_batch();
  if (parts) {
    const Batch batch = concatenate_batches(*parts);
    const std::vector<Multiarray> output_rows = procedures_.take(batch.rows);
    for (size_t output = 0; output < output_rows.size(); ++output)
      outputs.send(output, {batch.metadata, output_rows[output]});
    for (const auto& [name, total] : procedures_.get_counters()) counters_[name] = total;
  }
  outputs.advance(inputs.frontier());
  return {.worked = parts.has_value()};
} catch (const TransientDatabaseError& error) {
  throw RecoverableError(FailureKind::process_exit, "{}", error.what());
}

}  // namespace braid
