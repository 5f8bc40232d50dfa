#include "dbnode/lookup/connection_pool.h"

#include "dbnode/mysql/private_server.h"
#include "dbnode/store/shard_address.h"

namespace braid {
namespace {

// Removes the limits on key lists, above which MariaDB and MySQL stop using one index lookup per key. Each server
// executes only the versioned comments that apply to it.
std::unique_ptr<Connection> connect_for_lookups(const ServerPlan& server, int timeout_seconds,
                                                int64_t statement_timeout_ms) {
  auto connection = std::make_unique<Connection>(server, timeout_seconds, statement_timeout_ms);
  connection->execute(
      "SET SESSION autocommit = 1 /*M!100318 , in_predicate_conversion_threshold = 0 */"
      "/*M!101106 , optimizer_max_sel_args = 4000000, optimizer_max_sel_arg_weight = 0 */"
      "/*!50709 , range_optimizer_max_mem_size = 0 */");
  connection->execute("SET SESSION TRANSACTION READ ONLY");
  return connection;
}

}  // namespace

ConnectionPool::ConnectionPool(const RoleContext& context, Options options)
    : query_(std::get<QueryPlan>(context.node.role)),
      shard_(std::get<ShardPlan>(context.plan.nodes.at(query_.shard_node).role)),
      database_name_(context.plan.nodes.at(query_.shard_node).stage),
      function_(context.catalog.queries.at(query_.history.function)),
      look_up_(std::move(options.look_up)),
      statement_timeout_ms_(options.statement_timeout_ms),
      wake_(context.wake) {}

void ConnectionPool::connect(const std::string& address) {
  const ShardAddress shard = ShardAddress::parse(address);
  const ServerPlan server = shard_.server.value_or(make_private_server_plan(shard.server));
  if (!look_up_) {
    const Layout& layout = function_.layout(query_.history.layout);
    const std::string table = quote_name(query_.history.get_user_table().value_or(shard.table_prefix + layout.table));
    look_up_ = [&layout, table](Sql& sql, const Multiarray& requests) { return layout.look_up(sql, table, requests); };
  }
  for (uint32_t i = 0; i < query_.connections; ++i) {
    threads_.emplace_back([=, this](const std::stop_token& stop) { process_jobs(stop, server); });
  }
}

ConnectionPool::PendingResult ConnectionPool::add_job(Multiarray requests, size_t max_request_count, bool is_urgent) {
  Job job{requests, max_request_count};
  PendingResult pending{std::move(requests), job.result.get_future()};
  {
    const std::scoped_lock lock(mutex_);
    jobs_.insert(is_urgent ? jobs_.begin() : jobs_.end(), std::move(job));
  }
  job_added_.notify_one();
  return pending;
}

void ConnectionPool::submit(Multiarray requests) {
  pending_results_.push_back(add_job(std::move(requests), SIZE_MAX, false));
}

std::optional<LookupResult> ConnectionPool::take() {
  PendingResult& oldest = pending_results_.front();
  if (oldest.result.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return std::nullopt;
  LookupResult result = oldest.result.get();
  if (result.deferred_request_count == 0) {
    pending_results_.pop_front();
  } else {
    const size_t answered_count = oldest.requests.size() - result.deferred_request_count;
    oldest = add_job(oldest.requests.slice(answered_count, result.deferred_request_count), 2 * answered_count, true);
  }
  return result;
}

std::optional<ConnectionPool::Job> ConnectionPool::wait_for_job(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  if (!job_added_.wait(lock, stop, [&] { return !jobs_.empty(); })) return std::nullopt;
  Job job = std::move(jobs_.front());
  jobs_.pop_front();
  return job;
}

// Halves the requests until each statement fits the server's max_allowed_packet, and the matches fit in memory.
LookupResult ConnectionPool::look_up_prefix(Connection& connection, const Job& job) const {
  const size_t total_count = job.requests.size();
  for (size_t count = std::min(total_count, job.max_request_count);; count = (count + 1) / 2) {
    try {
      return {look_up_(connection, count == total_count ? job.requests : job.requests.slice(0, count)),
              total_count - count};
    } catch (const StatementTooLarge&) {
      if (count == 1) throw;
    } catch (const ResultTooLarge&) {
      if (count == 1) throw;
    }
  }
}

void ConnectionPool::process_jobs(const std::stop_token& stop, const ServerPlan& server) {
  std::unique_ptr<Connection> idle_connection;
  while (std::optional<Job> job = wait_for_job(stop)) {
    const auto attempt = [&](int timeout_seconds) {
      std::unique_ptr<Connection> connection =
          idle_connection ? std::move(idle_connection)
                          : connect_for_lookups(server, timeout_seconds, statement_timeout_ms_);
      job->result.set_value(look_up_prefix(*connection, *job));
      idle_connection = std::move(connection);
    };
    try {
      retry_with_backoff(database_name_, shard_.retry_timeout_ms, attempt, stop);
    } catch (...) {
      job->result.set_exception(std::current_exception());
    }
    wake_();
  }
}

}  // namespace braid
