#include "coordinator/planner/databases.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <format>

#include "proto/plan/server_settings.h"
#include "runtime/connectors/file/open_rows.h"
#include "runtime/os/data_directory.h"

namespace braid {
namespace {

uint32_t read_connection_count(const ConfigNode& database) { return database["connections"].get_count(1000, 10); }

std::vector<std::string> get_data_directories(const ConfigNode& data, const Host& host) {
  if (!host.data.empty()) return host.data;
  std::vector<std::string> directories;
  for (const ConfigNode& directory : data.get_items()) directories.push_back(directory.get_path());
  if (directories.empty())
    directories.push_back(host.default_data.path.empty() ? get_default_data_directory() : host.default_data.path);
  return directories;
}

// An item may hold several comma-separated addresses, as on a command line.
std::vector<std::string> read_server_addresses(const ConfigNode& servers) {
  std::vector<std::string> addresses;
  for (const ConfigNode& item : servers.get_items()) {
    for (const absl::string_view part : absl::StrSplit(item.get_text(), ',', absl::SkipWhitespace())) {
      const std::string address(absl::StripAsciiWhitespace(part));
      // The message omits the value, which may contain a password.
      if (!is_socket_address(address) && address.find_first_of("@/") != std::string::npos) {
        item.throw_invalid_key(
            "a server is HOST, HOST:PORT or the path of a socket; user and password have keys of their own");
      }
      uint32_t port = 0;
      if (!is_socket_address(address) &&
          (!absl::SimpleAtoi(parse_tcp_address(address).port, &port) || port < 1 || port > UINT16_MAX)) {
        item.throw_invalid_setting(std::format("the port of {} must be 1 to 65535", address));
      }
      addresses.push_back(address);
    }
  }
  if (const auto message = find_duplicate_server(addresses)) servers.throw_invalid_setting(*message);
  return addresses;
}

ServerPlan read_server_plan(const std::string& address, const ConfigNode& database) {
  ServerPlan server = get_default_server();
  server.address = address;
  if (database["user"].is_set()) server.user = database["user"].get_text();
  if (database["database"].is_set()) server.database = database["database"].get_text();
  if (const ConfigNode file = database["password_file"]; file.is_set()) {
    server.password_file = file.get_path();
  } else if (const ConfigNode variable = database["password_env"]; variable.is_set()) {
    server.password_variable = variable.get_text();
  }
  server.tls = static_cast<Tls>(database["tls"].get_choice_index({"auto", "verify", "off"}));
  if (database["tls_ca"].is_set()) server.tls_ca = database["tls_ca"].get_path();
  return server;
}

// Returns the shards of `database`, without histories or data directories. `servers`, if set, replace managed shards.
std::vector<ShardPlan> read_shard_plans(const ConfigNode& database) {
  const uint32_t managed = database["managed"].get_count(max_nodes, 1);
  const std::vector<std::string> addresses = read_server_addresses(database["servers"]);
  if (!addresses.empty() && managed != 1 && managed != addresses.size()) {
    database["managed"].throw_invalid_value(
        std::format("left out, since each of the {} servers is a shard", addresses.size()));
  }
  ShardPlan shard{.shards = addresses.empty() ? managed : static_cast<uint32_t>(addresses.size())};
  shard.retry_timeout_ms = database["patience"].get_milliseconds(shard.retry_timeout_ms);
  std::vector<ShardPlan> shards(shard.shards, shard);
  for (size_t i = 0; i < addresses.size(); ++i) shards[i].server = read_server_plan(addresses[i], database);
  return shards;
}

}  // namespace

std::string get_history_path(const PlanBuilder& builder, const ConfigNode& source) {
  std::string path = source.get_rows_path(builder.cluster.spans_hosts());
  if (!is_replayable_input(path)) {
    source.throw_invalid_setting(
        "a history is read more than once, so it cannot be a pipe; name a file, which may be compressed");
  }
  return path;
}

void check_databases(const ConfigNode& topology) {
  const ConfigNode databases = topology["databases"];
  for (const ConfigNode& database : databases.get_entries()) {
    if (database["password"].is_set()) {
      database["password"].throw_invalid_key(
          "a password does not belong in a topology; use password_env or password_file");
    }
    database.check_keys({"managed", "data", "servers", "database", "user", "password_env", "password_file", "tls",
                         "tls_ca", "connections", "patience"});
    if (topology["stages"][database.get_key_as_name()].is_set()) {
      database.throw_invalid_key(
          std::format("a stage is called {} too; their nodes need different names", database.key));
    }
    read_shard_plans(database);
    read_connection_count(database);
  }
}

ConfigNode find_database(const ConfigNode& topology, const ConfigNode& name) {
  const ConfigNode databases = topology["databases"];
  std::vector<std::string> names;
  for (const ConfigNode& database : databases.get_entries()) {
    if (database.key == name.get_text()) return database;
    names.push_back(database.key);
  }
  name.throw_invalid_setting(describe_unknown_name("database", name.get_text(), names));
}

std::vector<NodeId> get_or_add_shard_nodes(PlanBuilder& builder, const ConfigNode& database) {
  std::vector<NodeId> nodes;
  for (NodeId id = 0; id < builder.plan.nodes.size(); ++id) {
    if (builder.plan.nodes[id].stage == database.key) nodes.push_back(id);
  }
  if (!nodes.empty()) return nodes;
  for (const ShardPlan& shard : read_shard_plans(database))
    nodes.push_back(builder.add_nodes(database, 1, shard, {}).front());
  return nodes;
}

void assign_data_directories(PlanBuilder& builder) {
  std::map<std::pair<std::string, std::string>, size_t> next_directory_index;  // by stage and host
  for (NodePlan& node : builder.plan.nodes) {
    auto* shard = std::get_if<ShardPlan>(&node.role);
    auto* call = std::get_if<CallPlan>(&node.role);
    if (shard == nullptr && call == nullptr) continue;
    const std::vector<std::string> directories =
        get_data_directories(builder.topology[shard ? "databases" : "stages"][node.stage]["data"],
                             builder.cluster.hosts[builder.cluster.find_host_index(node.host)]);
    (shard ? shard->data : call->data) =
        directories[next_directory_index[{node.stage, node.host}]++ % directories.size()];
  }
}

void add_shard_history(ShardPlan& shard, const HistoryPlan& history, const ConfigNode& source) {
  if (history.get_user_table() && !shard.server) {
    source.throw_invalid_setting("a table of your own needs its database's servers; add servers=HOST:PORT");
  }
  for (const HistoryPlan& existing : shard.histories) {
    if (existing.function != history.function || existing.layout != history.layout) continue;
    if (existing.source == history.source) return;
    source.throw_invalid_setting(
        std::format("this database already stores another history of {}; use a second database", existing.function));
  }
  shard.histories.push_back(history);
}

void distribute_connections(PlanBuilder& builder) {
  std::map<NodeId, std::vector<QueryPlan*>> clients;
  for (NodePlan& node : builder.plan.nodes) {
    if (auto* query = std::get_if<QueryPlan>(&node.role)) clients[query->shard_node].push_back(query);
  }
  for (const auto& [shard, queries] : clients) {
    const uint32_t connections = read_connection_count(builder.topology["databases"][builder.plan.nodes[shard].stage]);
    for (size_t i = 0; i < queries.size(); ++i) {
      queries[i]->connections = std::max<uint32_t>((connections + i) / queries.size(), 1);
    }
  }
}

}  // namespace braid
