#include "runtime/storage/io_executor.h"

#include <fcntl.h>

#include "proto/error.h"
#include "runtime/os/output_file.h"

namespace braid {

void IoThread::post(std::function<void()> job) {
  {
    const std::scoped_lock lock(mutex_);
    jobs_.push_back(std::move(job));
  }
  if (!thread_.joinable()) thread_ = std::jthread([this](const std::stop_token& stop) { run_jobs(stop); });
  posted_.notify_one();
}

void IoThread::run_jobs(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (posted_.wait(lock, stop, [this] { return !jobs_.empty(); }) && !stop.stop_requested()) {
    const std::function<void()> job = std::move(jobs_.front());
    jobs_.pop_front();
    lock.unlock();
    job();
    lock.lock();
  }
}

void IoThread::sync(const std::filesystem::path& path) { sync_to_disk(path); }

void IoThread::evict(int descriptor) {
  if (sync_file_range(descriptor, 0, 0, SYNC_FILE_RANGE_WRITE | SYNC_FILE_RANGE_WAIT_AFTER) != 0) {
    throw Error("cannot write a checkpoint: {}", errno_text());
  }
  posix_fadvise(descriptor, 0, 0, POSIX_FADV_DONTNEED);
}

}  // namespace braid
