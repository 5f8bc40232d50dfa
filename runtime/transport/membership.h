#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace braid {

// How the hosts of a run reach each other.
struct Network {
  uint16_t first_port = 0;  // 0 for any free port
  uint16_t last_port = 0;
  bool encrypt = true;
  int64_t heartbeat_timeout_ms = 10'000;  // how long a host may send no heartbeat
};

// A host's public identity.
struct Member {
  std::string name;
  std::string public_key;
  std::string endpoint;  // of its gateway
};

// The coordinator's host is the first member.
constexpr size_t coordinator_member = 0;

// One host's view of a multi-host run. Its nodes read this from their socket directory, so the secret key is never on a
// command line or the network.
struct Membership {
  Network network;
  std::vector<Member> members;
  size_t self = coordinator_member;
  std::string address;  // numeric
  std::string secret_key;
  std::string run_directory;  // this host's equivalent of the run directory

  const Member& get_member(const std::string& host) const;

  void save(const std::filesystem::path& socket_directory) const;
  static Membership load(const std::filesystem::path& socket_directory);
};

}  // namespace braid
