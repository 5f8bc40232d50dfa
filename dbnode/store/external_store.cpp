#include <algorithm>
#include <array>
#include <format>
#include <thread>

#include "dbnode/mysql/connection.h"
#include "dbnode/store/staging_directory.h"
#include "dbnode/store/store.h"

// The table braid_shards has a row for each shard, whose manifest is empty until the shard is complete. A shard's name
// is the prefix of its tables, and the name of the server lock that is held to create or remove it.
namespace braid {
namespace {

std::vector<std::string> list_tables_with_prefix(Connection& connection, const std::string& prefix) {
  std::vector<std::string> tables;
  connection.select("SHOW TABLES", [&](const SqlRow& row) {
    if (row.bytes(0).starts_with(prefix)) tables.push_back(row.bytes(0));
  });
  return tables;
}

// The lock is released when the connection closes.
bool try_lock(Connection& connection, const std::string& name) {
  return connection.select_one(std::format("SELECT GET_LOCK('{}', 0)", name)) == "1";
}

void set_manifest(Connection& connection, const std::string& name, const std::string& text) {
  connection.execute("REPLACE INTO braid_shards VALUES (?, ?)", std::array<SqlValue, 2>{name, text});
}

void drop_shard(Connection& connection, const std::string& name) {
  set_manifest(connection, name, "");
  for (const std::string& table : list_tables_with_prefix(connection, name + '_')) {
    connection.execute("DROP TABLE " + quote_name(table));
  }
  connection.execute("DELETE FROM braid_shards WHERE name = ?", std::array<SqlValue, 1>{name});
}

class ExternalStore : public ShardStore {
 public:
  ExternalStore(ServerPlan server, std::filesystem::path data) : server_(std::move(server)), data_(std::move(data)) {}

  std::string get_server_series() const override { return ""; }

  std::vector<Manifest> list() override {
    Connection connection(server_, long_timeout_seconds);
    std::vector<Manifest> manifests;
    if (std::ranges::count(list_tables_with_prefix(connection, "braid_"), "braid_shards") == 0) return manifests;
    connection.select("SELECT name, manifest FROM braid_shards ORDER BY name", [&](const SqlRow& row) {
      if (is_shard_name(row.bytes(0))) manifests.push_back(Manifest::decode(row.bytes(0), row.bytes(1)));
    });
    return manifests;
  }

  void create_shard(const std::string& name, const LoadFunction& load) override {
    Connection connection(server_, long_timeout_seconds);
    while (!try_lock(connection, name)) std::this_thread::sleep_for(std::chrono::milliseconds(100));
    for (const Manifest& manifest : list()) {
      if (manifest.name == name && manifest.is_usable()) return;
    }
    connection.execute(
        "CREATE TABLE IF NOT EXISTS braid_shards (name VARBINARY(64) PRIMARY KEY, manifest MEDIUMBLOB NOT NULL)");
    drop_shard(connection, name);
    set_manifest(connection, name, "");
    try {
      const StagingDirectory scratch(data_);
      set_manifest(connection, name, load({server_, name + '_', scratch.path()}).encode());
    } catch (const TransientDatabaseError&) {
      throw;
    } catch (...) {
      drop_shard(connection, name);
      throw;
    }
  }

  std::unique_ptr<OpenShard> open(const Manifest& manifest) override {
    return std::make_unique<OpenShard>(ShardLocation{server_, manifest.name + '_'});
  }

  void remove(const std::string& name) override {
    Connection connection(server_, long_timeout_seconds);
    if (!try_lock(connection, name)) throw Error("{} is being loaded; remove it when that has ended", name);
    drop_shard(connection, name);
  }

 private:
  ServerPlan server_;
  std::filesystem::path data_;
};

}  // namespace

std::unique_ptr<ShardStore> make_external_store(const ServerPlan& server, const std::filesystem::path& data) {
  return std::make_unique<ExternalStore>(server, data);
}

}  // namespace braid
