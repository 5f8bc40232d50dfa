#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "proto/plan/database_plan.h"

// Defaults and addresses of the user's MySQL servers, for topologies and `braid db` alike.
namespace braid {

inline ServerPlan get_default_server() {
  return {.user = "braid", .database = "braid", .password_variable = "BRAID_MYSQL_PASSWORD"};
}

inline bool is_socket_address(std::string_view address) { return address.starts_with('/'); }

struct HostAndPort {
  std::string host;
  std::string port;
};

// `address` is HOST or HOST:PORT. The host is returned in lower case, with `localhost` as 127.0.0.1.
HostAndPort parse_tcp_address(const std::string& address);

// Returns an error message if two of `addresses` are spellings of the same socket, or of the same host and port.
std::optional<std::string> find_duplicate_server(const std::vector<std::string>& addresses);

}  // namespace braid
