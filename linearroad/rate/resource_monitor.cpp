#include "linearroad/rate/resource_monitor.h"

#include "linearroad/datagen/interruption.h"
#include "linearroad/datagen/resources.h"
#include "linearroad/rate/usage.h"
#include "runtime/text/text_format.h"

namespace braid::lr {
namespace {

constexpr int64_t check_interval_ns = 200 * ns_per_ms;
constexpr int64_t log_interval_ns = 30 * ns_per_second;
// Other programs may consume what was free at the start.
constexpr uint64_t min_free_bytes = 256 << 20;

}  // namespace

Budget Budget::from_free_resources(const std::filesystem::path& directory) {
  return {.memory_bytes = get_free_memory_bytes() / 10 * 9, .disk_bytes = get_free_disk_bytes(directory) / 10 * 9};
}

Budget Budget::from_options(const RateOptions& options) {
  const Budget free = from_free_resources(options.out);
  return {.memory_bytes = std::min(free.memory_bytes, options.max_memory_bytes),
          .disk_bytes = std::min(free.disk_bytes, options.max_disk_bytes)};
}

OverBudget::OverBudget(std::string_view resource_name, uint64_t used_bytes)
    : Error("the run was stopped at {} of {}, to stay within the limit", format_byte_size(used_bytes), resource_name),
      resource(resource_name) {}

ResourceMonitor::ResourceMonitor(Budget budget, std::filesystem::path directory, ProgressLog& progress_log)
    : budget_(budget), directory_(std::move(directory)), progress_log_(progress_log) {}

void ResourceMonitor::check(const std::function<std::string()>& progress) {
  throw_if_interrupted();
  if (budget_.seconds && get_seconds_since(start_ns_) > *budget_.seconds) {
    throw Error("the run exceeded --timeout of {} s", *budget_.seconds);
  }
  if (get_steady_time_ns() < last_check_ns_ + check_interval_ns) return;
  last_check_ns_ = get_steady_time_ns();

  const uint64_t memory = get_descendant_memory_bytes();
  const uint64_t disk = get_directory_bytes(directory_);
  peak_memory_bytes_ = std::max(peak_memory_bytes_, memory);
  if (memory > budget_.memory_bytes || get_free_memory_bytes() < min_free_bytes) throw OverBudget("memory", memory);
  if (disk > budget_.disk_bytes || get_free_disk_bytes(directory_) < min_free_bytes) throw OverBudget("disk", disk);

  if (last_check_ns_ < last_log_ns_ + log_interval_ns) return;
  last_log_ns_ = last_check_ns_;
  progress_log_.print_line("  {}; {} of memory, {} of disk", progress(), format_byte_size(memory),
                           format_byte_size(disk));
}

}  // namespace braid::lr
