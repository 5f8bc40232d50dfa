#pragma once

#include <filesystem>
#include <optional>

#include "runtime/dataflow/role.h"
#include "runtime/replay/pace.h"

namespace braid {

// Maps the event time of a paced run to due times. The schedule keeps running while the run recovers, so it is stored
// in a file; `braid resume` starts a new one.
class Pacer {
 public:
  // Loads the schedule that an earlier reader of this run started, if any.
  explicit Pacer(const RoleContext& context);

  bool is_started() const { return pace_.has_value(); }
  // Makes rows at event time `first_time` due at `now_ns`.
  void start(int64_t first_time, int64_t now_ns);
  // Requires `is_started`.
  int64_t get_due_ns(int64_t time) const { return pace_->due_ns(time); }

 private:
  const RecoveryPlan& recovery_;
  double speed_;
  std::filesystem::path path_;
  std::optional<Pace> pace_;
};

}  // namespace braid
