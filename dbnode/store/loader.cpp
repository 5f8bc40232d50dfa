#include "dbnode/store/loader.h"

#include <algorithm>
#include <atomic>
#include <format>
#include <future>
#include <list>

#include "dbnode/store/source.h"
#include "dbnode/store/table.h"
#include "proto/detail/format_text.h"
#include "runtime/connectors/file/open_rows.h"
#include "runtime/connectors/file/skipped_line_log.h"

namespace braid {
namespace {

// On a full disk MyISAM does not fail, but blocks until space is available.
constexpr uint64_t min_free_bytes = 64 << 20;

// Aborts a load because another load of the same shard has failed.
struct LoadCancelled : Error {
  LoadCancelled() : Error("the load was cancelled") {}
};

uint64_t get_table_bytes(Connection& connection, const std::string& table) {
  connection.select_one("ANALYZE TABLE " + quote_name(table));
  return std::stoull(
      connection.select_one(std::format("SELECT data_length + index_length FROM information_schema.tables WHERE "
                                        "table_schema = DATABASE() AND table_name = '{}'",
                                        table)));
}

// The load of one history into one shard. `format_progress` may be called while another thread is in `run`.
class HistoryLoad {
 public:
  HistoryLoad(StoredHistory& history, const QueryFunction& function, const ShardLocation& location,
              std::atomic<bool>& failed)
      : history_(history), function_(function), location_(location), failed_(failed) {}

  void run(uint32_t shard, uint32_t shard_count) try {
    const Layout& layout = function_.layout(history_.layout);
    const HistoryShare load_context{.multiplication = multiplication_,
                                    .shard = shard,
                                    .shards = shard_count,
                                    .scratch = location_.scratch / layout.table,
                                    .read = [&](const auto& visit) { read_source(visit); },
                                    .blame = [&](const auto& check) { locate_bad_row(check); },
                                    .show_copies = [&](uint32_t count) { stored_copy_count_ = count; }};
    std::filesystem::create_directory(load_context.scratch);
    const std::string table = location_.table_prefix + layout.table;
    Connection connection(location_.server, long_timeout_seconds);
    connection.execute(std::format("CREATE TABLE {} ({})", quote_name(table), layout.columns));
    TableInserter inserter(connection, quote_name(table), [&] { check_can_continue(); });
    layout.load(load_context, inserter);
    history_.digest = inserter.finish();
    history_.bytes = get_table_bytes(connection, table);
  } catch (const LoadCancelled&) {
    return;
  } catch (...) {
    failed_ = true;
    throw;
  }

  std::string format_progress() const {
    const std::string name = std::filesystem::path(history_.source).filename();
    if (stored_copy_count_ == 0) return std::format("{}: {:.1f} million rows read", name, read_row_count_ / 1e6);
    return std::format("{}: {} of {} copies stored", name, stored_copy_count_.load(), history_.copy_count);
  }

 private:
  void check_can_continue() const {
    if (failed_) throw LoadCancelled();
    if (std::filesystem::space(location_.scratch).available < min_free_bytes) {
      throw Error(
          "{}: not enough disk space to load {}; free space with `braid db remove`, or use another disk with "
          "data=DIRECTORY",
          location_.scratch.string(), history_.source);
    }
  }

  void read_source(const std::function<void(const Multiarray&)>& visit) {
    SkippedLineLog skipped_lines;
    const ReadOptions options{.on_skipped_lines = std::bind_front(&SkippedLineLog::add, &skipped_lines)};
    const std::unique_ptr<RowSource> source = open_rows(history_.source, *function_.history, options);
    while (const std::optional<Multiarray> rows = source->next()) {
      check_can_continue();
      verify_strides(*rows);
      visit(*rows);
      read_row_count_ += rows->size();
    }
    verify_unchanged(history_, *source);
  }

  void verify_strides(const Multiarray& rows) const {
    if (history_.copy_count == 1) return;
    Strides required_strides;
    widen_strides(rows, required_strides);
    for (const auto& [field, stride] : history_.strides) {
      if (required_strides[field] <= stride) continue;
      throw Error("{}: {} reaches {}; to be multiplied it must be below its stride, {}", history_.source, field,
                  required_strides[field] - 1, stride);
    }
  }

  void locate_bad_row(const HistoryShare::Check& check) const {
    Schema strict_schema = *function_.history;
    strict_schema.check = check;
    for (const auto source = open_rows(history_.source, strict_schema); source->next();) check_can_continue();
  }

  StoredHistory& history_;
  const QueryFunction& function_;
  const ShardLocation& location_;
  const Multiplication multiplication_{history_.copy_count, history_.strides};
  std::atomic<bool>& failed_;
  std::atomic<uint64_t> read_row_count_ = 0;
  std::atomic<uint32_t> stored_copy_count_ = 0;
};

StoredHistory describe_required_history(const HistoryPlan& plan, const QueryFunction& function,
                                        const Multiplication& multiplication) {
  const Layout& layout = function.layout(plan.layout);
  StoredHistory history{.function = function.name,
                        .layout = layout.name,
                        .layout_version = layout.version,
                        .copy_count = multiplication.copies,
                        .source = plan.source,
                        .table = layout.table};
  if (history.copy_count > 1) {
    widen_strides(Multiarray(*function.history), history.strides);
    for (auto& [field, stride] : history.strides) stride = multiplication.strides.at(field);
  }
  return history;
}

ProvidedShard find_or_load_shard(ShardStore& store, const Plan& plan, const NodePlan& node, const Catalog& catalog,
                                 const ShowProgress& show_progress) {
  const auto& shard = std::get<ShardPlan>(node.role);
  std::vector<Manifest> known = store.list();
  std::ranges::stable_sort(known, {}, &Manifest::get_total_bytes);  // the smallest matching shard needs the least cache
  Manifest required =
      describe_required_shard(shard.histories, node.number, shard.shards, plan.multiplication, catalog, known);
  required.server = store.get_server_series();
  if (required.histories.empty()) return {required};

  const auto satisfies = [&](const Manifest& manifest) { return manifest.satisfies(required); };
  if (const auto found = std::ranges::find_if(known, satisfies); found != known.end()) return {*found};

  required.name = make_shard_name(required);
  bool loaded = false;
  store.create_shard(required.name, [&](const ShardLocation& location) {
    loaded = true;
    return load_shard(required, location, catalog, show_progress);
  });
  const std::vector<Manifest> stored = store.list();
  if (const auto found = std::ranges::find_if(stored, satisfies); found != stored.end()) return {*found, loaded};
  throw Error("the stored shard {0} is damaged; remove it with `braid db remove {0}`", required.name);
}

}  // namespace

Manifest describe_required_shard(const std::vector<HistoryPlan>& histories, uint32_t shard, uint32_t shard_count,
                                 const Multiplication& multiplication, const Catalog& catalog,
                                 const std::vector<Manifest>& known) {
  Manifest required{.shard = shard, .shard_count = shard_count};
  for (const HistoryPlan& history : histories) {
    if (history.get_user_table()) continue;
    const QueryFunction& function = catalog.queries.at(history.function);
    required.histories.push_back(describe_required_history(history, function, multiplication));
    identify_source(required.histories.back(), *function.history, known);
  }
  return required;
}

Manifest load_shard(Manifest manifest, const ShardLocation& location, const Catalog& catalog,
                    const ShowProgress& show_progress) {
  std::atomic<bool> failed = false;
  std::list<HistoryLoad> loads;
  std::vector<std::future<void>> futures;
  for (StoredHistory& history : manifest.histories) {
    HistoryLoad& load = loads.emplace_back(history, catalog.queries.at(history.function), location, failed);
    futures.push_back(std::async(std::launch::async, &HistoryLoad::run, &load, manifest.shard, manifest.shard_count));
  }
  for (std::future<void>& future : futures) {
    while (future.wait_for(std::chrono::seconds(1)) != std::future_status::ready) {
      std::vector<std::string> parts;
      for (const HistoryLoad& load : loads) parts.push_back(load.format_progress());
      show_progress(std::format("loading {}", join_text(parts, "; ")));
    }
    future.get();
  }
  return manifest;
}

ProvidedShard provide_shard(ShardStore& store, const Plan& plan, const NodePlan& node, const Catalog& catalog,
                            const ShowProgress& show_progress) {
  const auto& shard = std::get<ShardPlan>(node.role);
  if (!shard.server) return find_or_load_shard(store, plan, node, catalog, show_progress);
  ProvidedShard provided;
  retry_with_backoff(node.stage, shard.retry_timeout_ms, [&](int timeout_seconds) {
    // The store's own timeouts are long, so a frozen server is detected here.
    Connection(*shard.server, timeout_seconds).execute("DO 0");
    provided = find_or_load_shard(store, plan, node, catalog, show_progress);
  });
  return provided;
}

}  // namespace braid
