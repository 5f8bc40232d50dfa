#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// The parts of a plan that concern MySQL.
namespace braid {

// The history that one query stage needs.
struct HistoryPlan {
  std::string function;
  std::string source;  // a path, or `table:NAME` for a table that the user keeps on every server
  std::string layout;
  std::string shard_by;  // a column of the history and of the requests

  std::optional<std::string> get_user_table() const {
    constexpr std::string_view prefix = "table:";
    return source.starts_with(prefix) ? std::optional(source.substr(prefix.size())) : std::nullopt;
  }
};

// `automatic` is `verify` unless the server is on this host.
enum class Tls : uint8_t { automatic, verify, off };

// The connection settings of a server. They name the source of the password, and never hold the password.
struct ServerPlan {
  std::string address;  // HOST, HOST:PORT, or the path of a socket
  std::string user;
  std::string database;
  std::string password_variable;
  std::string password_file;
  Tls tls = Tls::automatic;
  std::string tls_ca;  // by default, the system's CA certificates
};

// The node that owns one shard. It loads the histories unless they are stored already, runs the server if Braid manages
// it, and registers the server's address instead of its own. It has no links.
struct ShardPlan {
  uint32_t shards = 1;  // the shard count; the node's number is the index of its shard
  std::vector<HistoryPlan> histories;
  std::string data;                   // the directory of its managed shard, or of a load's scratch files
  std::optional<ServerPlan> server;   // unless it is managed
  int64_t retry_timeout_ms = 60'000;  // how long the server may be unreachable before the run fails
};

// A node that looks up one stage's requests in one shard.
struct QueryPlan {
  HistoryPlan history;
  uint32_t shard_node = 0;
  uint32_t connections = 5;        // this node's share of the server's
  uint32_t batch = 1000;           // requests in one statement
  bool skip_fast_forward = false;  // count fast-forwarded requests as skipped, and do not look them up
};

// A node that runs a procedure function in a managed server of its own.
struct CallPlan {
  std::string function;
  uint32_t shards = 1;  // the node count of its stage; the node's number is the index of its history shard
  std::optional<HistoryPlan> history;
  std::string engine;
  uint32_t batch = 20'000;  // maximum rows in one call
  std::string data;         // the server's data directory
};

}  // namespace braid
