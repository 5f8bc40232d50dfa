#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <optional>

namespace braid::lr {

// The due time of each second of the input. Thread-safe.
class DueTimes {
 public:
  // Later calls with the same `time` are ignored.
  void add(int64_t time, int64_t due_ns) {
    const std::lock_guard lock(mutex_);
    due_ns_.try_emplace(due_ns_.end(), time, due_ns);
  }

  // Returns nullopt if `time` was fast-forwarded or none of its rows has been sent.
  std::optional<int64_t> find(int64_t time) const {
    const std::lock_guard lock(mutex_);
    const auto found = due_ns_.find(time);
    return found == due_ns_.end() ? std::nullopt : std::optional(found->second);
  }

 private:
  mutable std::mutex mutex_;
  std::map<int64_t, int64_t> due_ns_;
};

}  // namespace braid::lr
