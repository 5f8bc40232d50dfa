#include "coordinator/recovery/recovery.h"

#include <algorithm>
#include <format>

#include "coordinator/cluster/gateways.h"
#include "coordinator/recovery/resend_time.h"
#include "coordinator/report/summary.h"
#include "coordinator/report/terminal.h"
#include "runtime/formats/bad_rows.h"
#include "runtime/storage/recovery_files.h"
#include "runtime/text/text_format.h"

namespace braid {
namespace {

std::string get_first_line(const std::string& text) { return text.substr(0, text.find('\n')); }

}  // namespace

Recovery::Recovery(RunMetadata metadata, const Plan& plan, const Catalog& catalog, std::filesystem::path run_directory,
                   bool is_debugged)
    : metadata_(std::move(metadata)),
      plan_(plan),
      catalog_(catalog),
      run_directory_(std::move(run_directory)),
      retries_left_(plan.recovery.resumable && !is_debugged ? plan.recovery.retries : 0) {
  save();
}

void Recovery::save() const {
  if (plan_.recovery.resumable) metadata_.save(run_directory_);
}

void Recovery::handle_ready(NodeId node, const control::Ready& ready) {
  if (!ready.dependency_fingerprint.empty())
    metadata_.verify_fingerprint(plan_.nodes[node].name, ready.dependency_fingerprint);
  if (++ready_node_count_ < plan_.nodes.size()) return;
  // Each generation of nodes loads the plug-ins again.
  metadata_.verify_plugins(plan_, false);
  if (!std::exchange(metadata_.begun, true)) save();
}

void Recovery::mark_drained() {
  metadata_.drained = true;
  save();
}

bool Recovery::prepare_retry(Outcome& outcome) {
  ready_node_count_ = 0;
  if (!metadata_.restart_events.empty()) metadata_.restart_events.back().batch_sequence = outcome.first_batch;
  metadata_.seconds += ended_ns_ == 0 ? outcome.overview.seconds : get_seconds_since(ended_ns_);
  outcome.overview.seconds = metadata_.seconds;
  if (metadata_.seconds > 0) ended_ns_ = get_steady_time_ns();

  // A corrupt snapshot is removed when detected, so those restarts are bounded too.
  const bool uses_retry = outcome.failure_kind == FailureKind::process_exit && retries_left_ > 0;
  const bool should_restart =
      (uses_retry || outcome.failure_kind == FailureKind::corrupt_snapshot) && !outcome.stop_requested;
  if (should_restart) {
    retries_left_ -= uses_retry ? 1 : 0;
    metadata_.restart_events.push_back({get_first_line(outcome.failure), metadata_.seconds});
    Terminal().print_line(
        std::format("{}\nGoing back to the last checkpoint.", metadata_.restart_events.back().reason));
  } else if (outcome.status == Outcome::Status::failed) {
    outcome.failure += get_recovery_hint(outcome);
  }
  try {
    if (outcome.status != Outcome::Status::complete) save();
  } catch (const Error&) {
    // On a full disk the earlier copy stays, and is enough to resume from.
  }
  return should_restart;
}

std::string Recovery::get_recovery_hint(const Outcome& outcome) const {
  if (plan_.recovery.resumable && !metadata_.drained) {
    return "\nOnce the cause is fixed, resume with: " + shell_quote({"braid", "resume", run_directory_});
  }
  const std::optional<std::string> resend_time = format_resend_time(plan_, catalog_, outcome.overview);
  if (!resend_time && !metadata_.drained && outcome.failure_kind == FailureKind::none) return "";
  return std::format(
      "\nA run that {} cannot recover. {}", metadata_.drained ? "was being drained" : "reads or writes a live stream",
      resend_time ? std::format("The output is complete for the input before event time {}. Resend the input from that "
                                "time to a new run.",
                                *resend_time)
                  : "No output is known to be complete.");
}

void Recovery::remove_files(Gateways& gateways) const {
  if (!plan_.recovery.resumable) return;
  // Remove the metadata first, so that a partly cleaned directory never looks resumable.
  std::filesystem::remove(RunMetadata::get_path(run_directory_));
  remove_checkpoints(run_directory_);
  gateways.check(plan_checkpoint_cleanup(gateways.get_cluster(), run_directory_));
}

std::string format_recovery_summary(const RunMetadata& metadata, const Plan& plan, const Outcome& outcome) {
  std::string text;
  const CheckpointMetrics metrics = aggregate_checkpoint_metrics(plan, outcome.overview);
  if (metrics.taken > 0) {
    text += std::format("checkpoints: {} in {:.1f} s; the last has {}\n", metrics.taken,
                        static_cast<double>(metrics.elapsed_ns) / ns_per_second, format_byte_size(metrics.bytes));
  }
  if (metrics.failed > 0) text += std::format("checkpoints given up: {}; {}\n", metrics.failed, metrics.failure);
  for (NodeId id = 0; id < plan.nodes.size(); ++id) {
    if (get_counter(outcome.overview.nodes[id], "bad_rows") > 0)
      text += std::format("The bad rows are in {}.\n", get_bad_rows_path("", plan, plan.nodes[id]).string());
  }
  for (const RestartEvent& event : metadata.restart_events) {
    text += std::format("at {:.1f} s, back to {}: {}\n", event.at_seconds,
                        event.batch_sequence == 0 ? "the start" : std::format("window {}", event.batch_sequence),
                        event.reason);
  }
  return text;
}

}  // namespace braid
