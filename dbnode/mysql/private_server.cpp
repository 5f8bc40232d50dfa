#include "dbnode/mysql/private_server.h"

#include <absl/strings/match.h>
#include <absl/strings/str_split.h>
#include <unistd.h>

#include <format>
#include <fstream>

#include "dbnode/mysql/connection.h"
#include "runtime/logging/log.h"
#include "runtime/os/clock.h"

namespace braid {
namespace {

namespace fs = std::filesystem;

constexpr int start_timeout_seconds = 120;

std::string find_server() {
  if (const char* configured = std::getenv("BRAID_MYSQL_SERVER"); configured != nullptr && *configured != '\0')
    return configured;
  const char* path = std::getenv("PATH");
  // An ordinary user's PATH lacks the directories where servers are installed.
  const std::string directories = std::format("{}:/usr/local/sbin:/usr/sbin", path == nullptr ? "" : path);
  for (const absl::string_view directory : absl::StrSplit(directories, ':', absl::SkipEmpty())) {
    for (const char* name : {"mariadbd", "mysqld"}) {
      const fs::path program = fs::path(std::string(directory)) / name;
      if (access(program.c_str(), X_OK) == 0) return program;
    }
  }
  throw Error("a history needs a MySQL server; install mariadb-server-core, or name a mysqld in BRAID_MYSQL_SERVER");
}

// A history is written once and then only read, which suits MyISAM: fast loads, compact files, and rows cached by the
// kernel, so that the server needs little memory.
std::vector<std::string> build_server_command(const ServerProgram& program, const PrivateServer::Options& options,
                                              const std::string& directory) {
  std::vector<std::string> command{program.path,
                                   "--no-defaults",
                                   "--datadir=" + options.data.string(),
                                   "--socket=" + directory + "/socket",
                                   "--pid-file=" + directory + "/pid",
                                   "--tmpdir=" + directory,
                                   "--skip-networking",
                                   "--skip-grant-tables",
                                   "--skip-log-bin",
                                   "--performance-schema=OFF",
                                   "--default-storage-engine=MyISAM",
                                   "--key-buffer-size=64M",
                                   "--max-allowed-packet=1G",
                                   "--max-connections=1100"};
  if (geteuid() == 0) command.emplace_back("--user=root");
  if (program.mariadb) {
    // Braid syncs the files of a stored shard itself, after the server exits.
    command.insert(command.end(), {"--innodb=OFF", "--debug-no-sync", "--aria-pagecache-buffer-size=8M"});
    if (options.read_only) {
      command.insert(command.end(),
                     {"--aria-log-dir-path=" + directory, "--log-ddl-recovery=" + directory + "/ddl.log"});
    }
  } else {
    command.insert(command.end(), {"--loose-mysqlx=OFF", "--innodb-buffer-pool-size=32M", "--innodb-doublewrite=OFF",
                                   "--loose-innodb-redo-log-capacity=8M", "--secure-file-priv=NULL"});
    if (options.read_only) command.emplace_back("--innodb-read-only=ON");
  }
  if (options.read_only) command.insert(command.end(), {"--read-only=ON", "--transaction-read-only=ON"});
  command.insert(command.end(), options.flags.begin(), options.flags.end());
  return command;
}

}  // namespace

// `--version` prints "mariadbd  Ver 10.11.19-MariaDB ..." or "mysqld  Ver 9.6.0 ...".
ServerProgram ServerProgram::identify(const std::string& path) {
  const std::string text = run_and_capture_output({path, "--no-defaults", "--version"}).text;
  unsigned major = 0;
  unsigned minor = 0;
  const size_t version = text.find(" Ver ");
  if (version == std::string::npos || std::sscanf(&text[version], " Ver %u.%u", &major, &minor) != 2) {
    throw Error("{} is not a MySQL server: --version printed no version number", path);
  }
  const bool mariadb = text.find("MariaDB", version) != std::string::npos;
  return {path, mariadb, std::format("{} {}.{}", mariadb ? "MariaDB" : "MySQL", major, minor)};
}

const ServerProgram& ServerProgram::get_installed() {
  static const ServerProgram program = identify(find_server());
  return program;
}

PrivateServer::PrivateServer(const Options& options)
    : directory_(options.temporary, "mysql"),
      address_(make_private_server_plan(directory_.path() / "socket")),
      command_(build_server_command(options.program, options, directory_.path())),
      process_options_{.log = options.log.empty() ? directory_.path() / "log" : options.log} {
  const bool is_new = fs::is_empty(options.data);
  if (is_new) initialize(options);
  process_.emplace(command_, process_options_);
  wait_until_ready(is_new ? "CREATE DATABASE " + address_.database : "DO 0");
}

void PrivateServer::initialize(const Options& options) const {
  std::vector<std::string> command = command_;
  if (!options.program.mariadb) {
    command.emplace_back("--initialize-insecure");
  } else if (options.system_tables) {
    // mariadb-install-db is a shell script, so pass it a symlink: the data path may contain special characters.
    fs::create_directory_symlink(fs::absolute(options.data), directory_.path() / "data");
    command = {"mariadb-install-db",
               "--no-defaults",
               "--datadir=" + (directory_.path() / "data").string(),
               "--force",
               "--tmpdir=" + directory_.path().string(),
               "--skip-test-db",
               "--debug-no-sync",
               "--auth-root-authentication-method=normal",
               "--innodb=OFF",
               "--default-storage-engine=MyISAM"};
  } else {
    return;
  }
  if (const ExitStatus status = ChildProcess(command, process_options_).wait(); !status.ok()) throw_exit_error(status);
}

void PrivateServer::wait_until_ready(const std::string& first_statement) {
  ServerPlan no_database = address_;
  no_database.database.clear();
  const int64_t deadline_ns = get_steady_time_ns() + start_timeout_seconds * ns_per_second;
  while (true) {
    try {
      return Connection(no_database, start_timeout_seconds).execute(first_statement);
    } catch (const TransientDatabaseError&) {
      if (const std::optional<ExitStatus> status = process_->wait_for(3)) throw_exit_error(*status);
      if (get_steady_time_ns() > deadline_ns) throw;
    }
  }
}

bool PrivateServer::restart_if_exited() {
  const std::optional<ExitStatus> status = process_->wait_for(0);
  if (!status) return false;
  log::warn("the MySQL server {}; starting it again", status->describe());
  process_.emplace(command_, process_options_);
  return true;
}

void PrivateServer::shut_down() {
  // A signal that comes just after the start can be lost.
  Connection(address_, long_timeout_seconds).execute("SHUTDOWN");
  if (const ExitStatus status = process_->wait(); !status.ok()) throw_exit_error(status);
}

void PrivateServer::throw_exit_error(const ExitStatus& status) const {
  std::string errors;
  std::ifstream log(process_options_.log);
  for (std::string line; std::getline(log, line);) {
    if (absl::StrContains(line, "ERROR")) errors += "\n  " + line;
  }
  throw Error("{} {}{}", command_.front(), status.describe(), errors);
}

}  // namespace braid
