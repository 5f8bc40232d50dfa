#pragma once

#include <condition_variable>
#include <deque>
#include <future>
#include <mutex>
#include <thread>
#include <vector>

#include "dbnode/lookup/lookup_pool.h"
#include "dbnode/mysql/connection.h"
#include "runtime/dataflow/role.h"

namespace braid {

// Executes lookups in MySQL, with one thread per connection. A thread connects on its first job, and reconnects and
// retries after a transient error.
class ConnectionPool : public LookupPool {
 public:
  using LookupFunction = std::function<Answers(Connection&, const Multiarray& requests)>;

  struct Options {
    LookupFunction look_up;            // defaults to the lookup function of the stage's layout
    int64_t statement_timeout_ms = 0;  // 0 for none
  };

  ConnectionPool(const RoleContext& context, Options options);

  void connect(const std::string& address) override;
  void submit(Multiarray requests) override;
  std::optional<LookupResult> take() override;

 private:
  struct Job {
    Multiarray requests;
    size_t max_request_count;  // to look up at once
    std::promise<LookupResult> result;
  };
  struct PendingResult {
    Multiarray requests;
    std::future<LookupResult> result;
  };

  PendingResult add_job(Multiarray requests, size_t max_request_count, bool is_urgent);
  std::optional<Job> wait_for_job(const std::stop_token& stop);
  LookupResult look_up_prefix(Connection& connection, const Job& job) const;
  void process_jobs(const std::stop_token& stop, const ServerPlan& server);

  const QueryPlan& query_;
  const ShardPlan& shard_;
  std::string database_name_;
  const QueryFunction& function_;
  LookupFunction look_up_;
  int64_t statement_timeout_ms_;
  std::function<void()> wake_;
  std::deque<PendingResult> pending_results_;

  std::mutex mutex_;
  std::condition_variable_any job_added_;
  std::deque<Job> jobs_;
  std::vector<std::jthread> threads_;
};

}  // namespace braid
