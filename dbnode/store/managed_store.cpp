#include <algorithm>
#include <fstream>
#include <sstream>

#include "dbnode/mysql/private_server.h"
#include "dbnode/store/staging_directory.h"
#include "dbnode/store/store.h"
#include "proto/error.h"
#include "runtime/os/output_file.h"

// A shard is created in a staging directory, and committed when complete. Its readers hold a shared lock on its
// manifest.
namespace braid {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view staging_extension = StagingDirectory::extension;
constexpr std::string_view manifest_file_name = "manifest.json";

class ManagedShard : public OpenShard {
 public:
  ManagedShard(const fs::path& directory, const ServerFiles& files)
      : OpenShard({}), use_lock_(directory / manifest_file_name, LockMode::shared) {
    if (!use_lock_.held()) throw Error("{} was removed while it was being opened; try again", directory.string());
    if (!fs::exists(directory / "mysql")) {
      throw DamagedShard("{} has no mysql directory; remove it with `braid db remove`", directory.string());
    }
    server_.emplace(PrivateServer::Options{
        .data = directory / "mysql", .temporary = files.temporary, .log = files.log, .read_only = true});
    location_.server = server_->get_address();
  }

  bool restart_if_exited() override { return server_ && server_->restart_if_exited(); }

 private:
  FileLock use_lock_;
  std::optional<PrivateServer> server_;
};

class ManagedStore : public ShardStore {
 public:
  ManagedStore(const fs::path& data, ServerFiles files) : data_(fs::absolute(data)), files_(std::move(files)) {}

  std::string get_server_series() const override { return ServerProgram::get_installed().series; }

  std::vector<Manifest> list() override {
    std::vector<Manifest> manifests;
    if (!fs::exists(data_)) return manifests;
    for (const fs::path& directory : fs::directory_iterator(data_)) {
      if (!is_shard_name(directory.stem().string())) continue;
      if (directory.extension() == staging_extension) {
        manifests.push_back({.name = directory.filename()});
      } else if (const std::ifstream file(directory / manifest_file_name); file && !directory.has_extension()) {
        manifests.push_back(Manifest::decode(directory.filename(), (std::ostringstream() << file.rdbuf()).str()));
      }
    }
    std::ranges::sort(manifests, {}, &Manifest::name);
    return manifests;
  }

  void create_shard(const std::string& name, const LoadFunction& load) override {
    StagingDirectory staging(data_, name);
    if (fs::exists(data_ / name)) return;
    PrivateServer server(
        {.data = staging.create_subdirectory("mysql"), .temporary = files_.temporary, .log = files_.log});
    const ShardLocation location{.server = server.get_address(), .scratch = staging.create_subdirectory("scratch")};
    replace_file(staging.path() / manifest_file_name, load(location).encode());
    server.shut_down();
    fs::remove_all(location.scratch);
    staging.commit();
  }

  std::unique_ptr<OpenShard> open(const Manifest& manifest) override {
    return std::make_unique<ManagedShard>(data_ / manifest.name, files_);
  }

  void remove(const std::string& name) override {
    const fs::path directory = data_ / name;
    const fs::path staging_path = fs::path(directory).replace_extension(staging_extension);
    const LockFile staging_lock(get_staging_lock_path(directory), LockMode::exclusive_if_free);
    {
      // Closed before the files are removed, since NFS cannot remove a directory that has an open file.
      const FileLock use_lock(directory / manifest_file_name, LockMode::exclusive_if_free);
      if (!staging_lock.held() || use_lock.failed_to_lock()) {
        throw Error("{} is in use; remove it when its run has ended", name);
      }
      // Rename first, so that an interrupted removal leaves nothing that looks like a complete shard.
      if (directory != staging_path) fs::remove_all(staging_path);
      fs::rename(directory, staging_path);
    }
    fs::remove_all(staging_path);
  }

 private:
  fs::path data_;
  ServerFiles files_;
};

}  // namespace

std::unique_ptr<ShardStore> make_managed_store(const fs::path& data, const ServerFiles& files) {
  return std::make_unique<ManagedStore>(data, files);
}

}  // namespace braid
