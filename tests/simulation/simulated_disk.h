#pragma once

#include <map>

#include "runtime/storage/io_executor.h"

namespace braid::test {

// One node's I/O executor. Jobs are queued until `run_job`, and `sync` only records how many bytes of each file would
// survive a machine crash.
class SimulatedIoExecutor : public IoExecutor {
 public:
  using DurableSizes = std::map<std::filesystem::path, uint64_t>;

  explicit SimulatedIoExecutor(DurableSizes& durable_sizes) : durable_sizes_(durable_sizes) {}

  void post(std::function<void()> job) override { jobs_.push_back(std::move(job)); }
  void sync(const std::filesystem::path& path) override {
    if (is_regular_file(path)) durable_sizes_[path] = file_size(path);
  }

  bool has_jobs() const { return !jobs_.empty(); }
  void run_job() {
    jobs_.front()();
    jobs_.pop_front();
  }

 private:
  DurableSizes& durable_sizes_;
  std::deque<std::function<void()>> jobs_;
};

}  // namespace braid::test
