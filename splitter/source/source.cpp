#include "splitter/source/source.h"

#include "runtime/connectors/file/open_rows.h"
#include "runtime/dataflow/link_schemas.h"
#include "runtime/storage/recovery_files.h"
#include "splitter/source/file_source.h"
#include "splitter/source/sequential_source.h"

namespace braid {

const Schema& get_output_schema(const RoleContext& context) {
  const Schema* sequenced = get_sequenced_output_schema(context, 0);
  return sequenced != nullptr ? *sequenced
                              : *context.catalog.schemas.at(std::get<ReaderPlan>(context.node.role).schema);
}

uint32_t count_stage_readers(const RoleContext& context) {
  return std::ranges::count(context.plan.nodes, context.node.stage, &NodePlan::stage);
}

std::unique_ptr<Source> make_source(const RoleContext& context) {
  const std::filesystem::path journal_path = RecoveryFiles(context.plan, context.node).get_journal_path();
  if (context.plan.recovery.resumable && context.plan.recovery.begun && !exists(journal_path)) {
    throw Error("{} is missing, so the rows that were read cannot be checked; copy it from the host that ran {}",
                journal_path.string(), context.node.name);
  }
  const auto& reader = std::get<ReaderPlan>(context.node.role);
  const bool is_seekable = !is_live(reader) && std::ranges::none_of(reader.inputs, is_generated_input) &&
                           context.plan.multiplication.copies == 1 && context.plan.recovery.format_version > 1;
  if (is_seekable) return std::make_unique<FileSource>(context);
  return std::make_unique<SequentialSource>(context);
}

}  // namespace braid
