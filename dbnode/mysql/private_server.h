#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "proto/plan/database_plan.h"
#include "runtime/os/child_process.h"
#include "runtime/os/temporary_directory.h"

namespace braid {

// The server's executable: the one that BRAID_MYSQL_SERVER names, or else the mariadbd or mysqld that is installed.
struct ServerProgram {
  // Searches on the first call only. Throws if no server is installed.
  static const ServerProgram& get_installed();
  // Throws unless `path` is a MySQL server.
  static ServerProgram identify(const std::string& path);

  std::string path;
  bool mariadb = false;
  std::string series;  // such as "MariaDB 10.11": servers of one series can read each other's files
};

inline ServerPlan make_private_server_plan(const std::string& socket) { return {socket, "root", "braid"}; }

// A MySQL server that Braid manages, accessible only to this user through a socket in a private directory. The process
// outlives neither this object nor the thread that created it.
class PrivateServer {
 public:
  struct Options {
    std::filesystem::path data;       // the data directory, which is initialized if empty
    std::filesystem::path temporary;  // the parent of the socket's directory
    std::filesystem::path log;        // by default, beside the socket
    bool read_only = false;           // any number of read-only servers can share their data
    bool system_tables = false;       // needed for stored procedures and accounts; slows MariaDB's startup
    std::vector<std::string> flags;   // these override Braid's
    ServerProgram program = ServerProgram::get_installed();
  };

  // Blocks until the server accepts connections.
  explicit PrivateServer(const Options& options);

  const ServerPlan& get_address() const { return address_; }
  pid_t get_pid() const { return process_->pid(); }
  // If the server has exited, restarts it without blocking and returns true.
  bool restart_if_exited();
  // Shuts the server down cleanly, flushing its data, and waits for it to exit.
  void shut_down();

 private:
  void initialize(const Options& options) const;
  void wait_until_ready(const std::string& first_statement);
  [[noreturn]] void throw_exit_error(const ExitStatus& status) const;

  TemporaryDirectory directory_;
  ServerPlan address_;
  std::vector<std::string> command_;
  ChildProcess::Options process_options_;
  std::optional<ChildProcess> process_;
};

}  // namespace braid
