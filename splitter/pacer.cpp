#include "splitter/pacer.h"

#include <format>
#include <fstream>

#include "runtime/os/output_file.h"
#include "runtime/storage/recovery_files.h"

namespace braid {
namespace {

constexpr int pace_file_version = 1;

}  // namespace

Pacer::Pacer(const RoleContext& context)
    : recovery_(context.plan.recovery), speed_(std::get<ReaderPlan>(context.node.role).pace) {
  if (!recovery_.resumable) return;
  const RecoveryFiles files(context.plan, context.node);
  path_ = files.get_pace_path();
  int version = 0;
  uint32_t resume_count = 0;
  Pace pace{speed_};
  std::ifstream file(path_);
  file >> version >> resume_count >> pace.first_time >> pace.start_ns;
  if (file && version == pace_file_version && resume_count == recovery_.resumes) pace_ = pace;
}

void Pacer::start(int64_t first_time, int64_t now_ns) {
  pace_ = Pace{speed_, first_time, now_ns};
  if (!recovery_.resumable) return;
  replace_file(path_, std::format("{} {} {} {}\n", pace_file_version, recovery_.resumes, first_time, now_ns));
}

}  // namespace braid
