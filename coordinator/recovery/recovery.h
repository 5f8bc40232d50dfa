#pragma once

#include <filesystem>
#include <string>

#include "coordinator/recovery/run_metadata.h"
#include "coordinator/report/outcome.h"
#include "proto/catalog.h"

namespace braid {

class Gateways;

// Decides whether to restart after each generation of nodes, and keeps the stored `RunMetadata` up to date.
class Recovery {
 public:
  // `is_debugged` is set if the user holds or records a node. That disables retries, which would disrupt the debugging.
  Recovery(RunMetadata metadata, const Plan& plan, const Catalog& catalog, std::filesystem::path run_directory,
           bool is_debugged);

  const RunMetadata& get_metadata() const { return metadata_; }
  // Throws if the node's dependency fingerprint has changed.
  void handle_ready(NodeId node, const control::Ready& ready);
  // Makes the run durably non-resumable. Call before the readers drain, since a replay would not end at the same row.
  void mark_drained();
  // Extends `outcome` from one generation to the entire run. Returns true if another generation must follow.
  bool prepare_retry(Outcome& outcome);
  // Removes the metadata and checkpoints of a complete or drained run. Call after the final report is written.
  void remove_files(Gateways& gateways) const;

 private:
  void save() const;
  std::string get_recovery_hint(const Outcome& outcome) const;

  RunMetadata metadata_;
  const Plan& plan_;
  const Catalog& catalog_;
  std::filesystem::path run_directory_;
  uint32_t retries_left_;
  size_t ready_node_count_ = 0;  // of this generation
  int64_t ended_ns_ = 0;         // when the last generation ended; 0 if none has started
};

// Formats the restarts and checkpoint metrics for the summary. Every line ends with a newline.
std::string format_recovery_summary(const RunMetadata& metadata, const Plan& plan, const Outcome& outcome);

}  // namespace braid
