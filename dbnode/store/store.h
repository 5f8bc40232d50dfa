#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "dbnode/store/manifest.h"
#include "proto/error.h"
#include "proto/plan/database_plan.h"

namespace braid {

// A shard's contents differ from what was stored.
class DamagedShard : public Error {
 public:
  using Error::Error;
};

// Where a shard's tables are.
struct ShardLocation {
  ServerPlan server;
  std::string table_prefix;
  std::filesystem::path scratch;  // an empty directory on disk, during a load only
};

// A stored shard that can be queried for the lifetime of this object.
class OpenShard {
 public:
  explicit OpenShard(ShardLocation location) : location_(std::move(location)) {}
  virtual ~OpenShard() = default;

  const ShardLocation& get_location() const { return location_; }
  // Restarts a managed server that has exited. Returns whether it did.
  virtual bool restart_if_exited() { return false; }

 protected:
  ShardLocation location_;
};

// Persistent storage for shards. Any number of processes may use one store concurrently.
class ShardStore {
 public:
  using LoadFunction = std::function<Manifest(const ShardLocation&)>;

  virtual ~ShardStore() = default;

  // For Manifest::server.
  virtual std::string get_server_series() const = 0;
  virtual std::vector<Manifest> list() = 0;
  // Creates the shard `name` atomically with `load`. If another process is creating it, waits for that process.
  virtual void create_shard(const std::string& name, const LoadFunction& load) = 0;
  virtual std::unique_ptr<OpenShard> open(const Manifest& manifest) = 0;
  // Throws if the shard is known to be in use.
  virtual void remove(const std::string& name) = 0;
};

// Where a store's managed servers keep their sockets and their log.
struct ServerFiles {
  std::filesystem::path temporary = std::filesystem::temp_directory_path();
  std::filesystem::path log;
};

// Each shard is a directory in `data`, with the files of a private server.
std::unique_ptr<ShardStore> make_managed_store(const std::filesystem::path& data, const ServerFiles& files = {});
// Each shard is a set of tables in the user's database. Loads write their scratch files to `data`.
std::unique_ptr<ShardStore> make_external_store(const ServerPlan& server, const std::filesystem::path& data);

inline std::unique_ptr<ShardStore> make_shard_store(const ShardPlan& plan, const ServerFiles& files = {}) {
  return plan.server ? make_external_store(*plan.server, plan.data) : make_managed_store(plan.data, files);
}

}  // namespace braid
