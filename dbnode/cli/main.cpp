#include <CLI/CLI.hpp>
#include <csignal>
#include <format>

#include "dbnode/cli/commands.h"
#include "proto/plan/server_settings.h"
#include "runtime/os/data_directory.h"
#include "runtime/os/guarded_main.h"

namespace braid {
namespace {

// The command-line options that select shard stores.
struct StoreOptions {
  std::vector<std::string> directories;
  std::vector<std::string> addresses;
  ServerPlan server = get_default_server();

  void add_options(CLI::App& command) {
    const std::map<std::string, Tls> tls{{"auto", Tls::automatic}, {"verify", Tls::verify}, {"off", Tls::off}};
    command
        .add_option("--data", directories, "A directory of managed shards; by default the one in your cache directory")
        ->type_name("DIR")
        ->allow_extra_args(false);
    CLI::App& external = *command.add_option_group("Your own servers");
    external.add_option("--servers", addresses, "With commas between")
        ->type_name("HOST:PORT")
        ->delimiter(',')
        ->allow_extra_args(false);
    external.add_option("--database", server.database)->capture_default_str();
    external.add_option("--user", server.user)->capture_default_str();
    external.add_option("--password-env", server.password_variable, "The variable that holds the password")
        ->capture_default_str();
    external.add_option("--password-file", server.password_file, "A file whose first line is the password");
    external
        .add_option("--tls", server.tls, "By default auto, which verifies if the server is remote or --tls-ca is set")
        ->transform(CLI::CheckedTransformer(tls).description(""))
        ->type_name("auto|verify|off");
    external.add_option("--tls-ca", server.tls_ca, "The authority that signed their certificates")->type_name("FILE");
  }

  ShardStores open_stores() {
    if (directories.empty() && addresses.empty()) directories.push_back(get_default_data_directory());
    if (const auto message = find_duplicate_server(addresses)) throw UsageError("--servers: {}", *message);
    ShardStores stores;
    for (const std::string& directory : directories) stores.push_back(make_managed_store(directory));
    for (const std::string& address : addresses) {
      server.address = address;
      stores.push_back(make_external_store(server, {}));
    }
    return stores;
  }
};

int run_command(int argc, char** argv) {
  std::signal(SIGPIPE, SIG_IGN);
  CLI::App app("Stored histories. A run stores those that it needs, and later runs use them again.", "braid db");
  app.require_subcommand(1)->footer("Example:\n  braid db list");
  const auto add_command = [&](const std::string& name, const std::string& description, const std::string& arguments) {
    return app.add_subcommand(name, description)->footer(std::format("Example:\n  braid db {} {}", name, arguments));
  };
  CLI::App* list = add_command("list", "Show the stored shards and their sizes", "--data /mnt/disk1");
  CLI::App* load = add_command("load", "Store the histories that a run with the same arguments would need",
                               "linear-road input=- history=generate:xways=2,minutes=10 dbnodes=2");
  CLI::App* check =
      add_command("check", "Read shards through, and compare them with what was stored", "--data ~/.cache/braid");
  CLI::App* remove = add_command("remove", "Remove shards; it drops only what Braid made", "braid_0123456789ab");

  StoreOptions store_options;
  std::vector<std::string> positionals;
  bool all = false;
  for (CLI::App* command : {list, check, remove}) store_options.add_options(*command);
  load->add_option("TOPOLOGY", positionals, "A topology file, and NAME=VALUE for its parameters")
      ->required()
      ->type_name("");
  check->add_option("NAME", positionals, "By default, all")->type_name("");
  remove->add_flag("--all", all, "Every shard")->excludes(remove->add_option("NAME", positionals)->type_name(""));
  if (argc == 1) throw UsageError("{}", app.help());
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }

  if (*remove && positionals.empty() && !all) throw UsageError("name the shards to remove, or add --all");
  if (*list) list_shards(store_options.open_stores());
  if (*load) load_shards(positionals);
  if (*remove) remove_shards(store_options.open_stores(), positionals);
  return !*check || check_shards(store_options.open_stores(), positionals) ? 0 : 1;
}

}  // namespace
}  // namespace braid

int main(int argc, char** argv) {
  return braid::guarded_main([&] { return braid::run_command(argc, argv); });
}
