#include "dbnode/cli/commands.h"

#include <absl/strings/match.h>

#include <algorithm>
#include <array>
#include <format>
#include <future>
#include <print>

#include "dbnode/store/loader.h"
#include "dbnode/store/table.h"
#include "proto/detail/format_text.h"
#include "proto/wire/json.h"
#include "proto/wire/json_codec.h"
#include "runtime/os/child_process.h"
#include "runtime/plugins/plugin_loader.h"
#include "runtime/text/text_format.h"

namespace braid {
namespace {

struct ShardEntry {
  ShardStore* store;
  Manifest manifest;
};

std::vector<ShardEntry> find_shards(const ShardStores& stores, const std::vector<std::string>& names) {
  std::vector<ShardEntry> shards;
  for (const std::unique_ptr<ShardStore>& store : stores) {
    for (const Manifest& manifest : store->list()) {
      if (names.empty() || std::ranges::count(names, manifest.name) > 0) shards.push_back({store.get(), manifest});
    }
  }
  for (const std::string& name : names) {
    if (std::ranges::none_of(shards, [&](const ShardEntry& shard) { return shard.manifest.name == name; })) {
      throw UsageError("no shard is called \"{}\"; `braid db list` shows those that are stored", name);
    }
  }
  return shards;
}

constexpr std::array damage_codes{
    29,   1017, 1146, 1812, 1932,        // a table or one of its files is missing
    126,  127,  130,  134,  144,  145,   // the storage engine found corrupt data
    1033, 1034, 1194, 1195, 1712, 1877,  // the server found a corrupt table or index
};

void check_table(Connection& connection, const std::string& table, const Digest& expected) try {
  if (const Digest actual = compute_table_digest(connection, table); actual != expected) {
    throw DamagedShard("the {} rows of {} are not the {} that were stored", actual.rows, table, expected.rows);
  }
  const std::vector<Connection::Record> records = connection.select_records("CHECK TABLE " + table);
  std::vector<std::string> messages;
  for (const Connection::Record& record : records) messages.push_back(record.at("Msg_text"));
  const std::string check_result = std::format("CHECK TABLE {}: {}", table, join_text(messages, "; "));
  if (messages.empty() || messages.back() == "Operation failed") throw Error("{}", check_result);
  if (absl::EqualsIgnoreCase(records.back().at("Msg_type"), "error")) throw DamagedShard("{}", check_result);
} catch (const SqlError& error) {
  if (std::ranges::contains(damage_codes, error.code)) throw DamagedShard("{}", error.what());
  throw;
}

void check_shard(ShardStore& store, const Manifest& manifest) {
  const std::unique_ptr<OpenShard> shard = store.open(manifest);
  Connection connection(shard->get_location().server, long_timeout_seconds);
  for (const StoredHistory& history : manifest.histories) {
    check_table(connection, quote_name(shard->get_location().table_prefix + history.table), history.digest);
  }
}

Plan create_plan(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), {get_executable_directory() / "braid", "plan", "--format", "json"});
  const CommandOutput plan = run_and_capture_output(arguments);
  if (plan.status.code == 2) throw UsageError("nothing was loaded");
  if (!plan.status.ok()) throw Error("nothing was loaded");
  return parse_json(plan.text);
}

}  // namespace

void list_shards(const ShardStores& stores) {
  std::vector<TableRow> rows{{"NAME", "SHARD", "HISTORY", "LAYOUT", "COPIES", "SIZE", "SOURCE"}};
  uint64_t bytes = 0;
  for (const auto& [store, manifest] : find_shards(stores, {})) {
    if (!manifest.is_usable())
      rows.push_back({manifest.name, "", "", "", "", "", "(unfinished, or of another version)"});
    for (const StoredHistory& history : manifest.histories) {
      rows.push_back({manifest.name, std::format("{} of {}", manifest.shard, manifest.shard_count), history.function,
                      history.layout, format_thousands(history.copy_count), format_byte_size(history.bytes),
                      history.source});
    }
    bytes += manifest.get_total_bytes();
  }
  if (rows.size() == 1) return std::println(stderr, "no history is stored");
  std::println("{}{} in all", table(rows, "<<<<>><"), format_byte_size(bytes));
}

void load_shards(const std::vector<std::string>& topology_and_parameters) {
  const Plan plan = create_plan(topology_and_parameters);
  if (std::ranges::any_of(plan.nodes, [&](const NodePlan& node) { return node.host != plan.nodes.front().host; })) {
    throw UsageError("on several hosts, the first run loads the shards; add hosts=localhost to load them all here");
  }
  const Catalog catalog = load_plugins(plan.plugins);
  std::vector<std::future<void>> loads;
  for (const NodePlan& node : plan.nodes) {
    const auto* shard = std::get_if<ShardPlan>(&node.role);
    if (shard == nullptr) continue;
    loads.push_back(std::async(std::launch::async, [&, shard] {
      const auto print_status = [&](const std::string& text) { std::println(stderr, "{}: {}", node.name, text); };
      const auto [manifest, loaded] = provide_shard(*make_shard_store(*shard), plan, node, catalog, print_status);
      if (!manifest.is_usable()) return print_status("has nothing to load");
      print_status(std::format("{} {}, {}", loaded ? "loaded" : "already stored as", manifest.name,
                               format_byte_size(manifest.get_total_bytes())));
    }));
  }
  if (loads.empty()) throw UsageError("there is nothing to load; name a history, such as history=history.csv");
  for (std::future<void>& load : loads) load.get();
}

bool check_shards(const ShardStores& stores, const std::vector<std::string>& names) {
  bool all_valid = true;
  for (const auto& [store, manifest] : find_shards(stores, names)) {
    if (!manifest.is_usable() || manifest.server != store->get_server_series()) {
      std::println("{}: skipped, since it is unfinished, or of another version or server", manifest.name);
      continue;
    }
    try {
      check_shard(*store, manifest);
      std::println("{}: sound", manifest.name);
    } catch (const DamagedShard& damage) {
      std::println("{0}: damaged: {1}; remove it with `braid db remove {0}`", manifest.name, damage.what());
      all_valid = false;
    } catch (const Error& error) {
      std::println("{}: not checked: {}; check it again when that is resolved", manifest.name, error.what());
      all_valid = false;
    }
  }
  return all_valid;
}

void remove_shards(const ShardStores& stores, const std::vector<std::string>& names) {
  for (const auto& [store, manifest] : find_shards(stores, names)) {
    store->remove(manifest.name);
    std::println(stderr, "removed {}", manifest.name);
  }
}

}  // namespace braid
