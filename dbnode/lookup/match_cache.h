#pragma once

#include <absl/container/flat_hash_map.h>

#include <deque>
#include <mutex>
#include <optional>
#include <string>

#include "proto/multiarray.h"

namespace braid {

// A thread-safe cache of each key's matching rows, including empty results, bounded by age and by key count.
class MatchCache {
 public:
  MatchCache(int64_t max_age_ns, size_t max_keys) : max_age_ns_(max_age_ns), max_keys_(max_keys) {}

  std::optional<Multiarray> find(const std::string& key, int64_t now_ns) {
    const std::scoped_lock lock(mutex_);
    const auto found = entries_.find(key);
    if (found == entries_.end() || now_ns - found->second.query_time_ns >= max_age_ns_) return std::nullopt;
    return found->second.matches;
  }

  // If the cache is full, evicts the key that was inserted first.
  void add(const std::string& key, const Multiarray& matches, int64_t query_time_ns) {
    if (max_age_ns_ == 0) return;
    const std::scoped_lock lock(mutex_);
    if (entries_.insert_or_assign(key, Entry{matches, query_time_ns}).second) insertion_order_.push_back(key);
    for (; insertion_order_.size() > max_keys_; insertion_order_.pop_front()) entries_.erase(insertion_order_.front());
  }

 private:
  struct Entry {
    Multiarray matches;
    int64_t query_time_ns;
  };

  int64_t max_age_ns_;
  size_t max_keys_;
  std::mutex mutex_;
  absl::flat_hash_map<std::string, Entry> entries_;
  std::deque<std::string> insertion_order_;
};

}  // namespace braid
