#pragma once

#include <condition_variable>
#include <deque>
#include <filesystem>
#include <functional>
#include <mutex>
#include <thread>

namespace braid {

// Runs blocking disk I/O off the node's main thread.
class IoExecutor {
 public:
  virtual ~IoExecutor() = default;

  // Queues `job` without blocking. Jobs run one at a time, in order, and must not throw. Jobs that are still queued
  // when the node exits never run.
  virtual void post(std::function<void()> job) = 0;
  // Call from a job. Blocks until the file or directory at `path` is durable, and throws on an I/O error.
  virtual void sync(const std::filesystem::path& path) = 0;
  // Call from a job. Writes back the file `descriptor`, which will not be read soon, and frees its page cache for
  // reuse. Blocks, and throws on an I/O error.
  virtual void evict(int /*descriptor*/) {}
};

// An executor whose thread starts with the first job.
class IoThread : public IoExecutor {
 public:
  void post(std::function<void()> job) override;
  void sync(const std::filesystem::path& path) override;
  void evict(int descriptor) override;

 private:
  void run_jobs(const std::stop_token& stop);

  std::mutex mutex_;
  std::condition_variable_any posted_;
  std::deque<std::function<void()>> jobs_;
  std::jthread thread_;
};

}  // namespace braid
