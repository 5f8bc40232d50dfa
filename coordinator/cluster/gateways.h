#pragma once

#include <poll.h>

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "coordinator/cluster/preflight.h"
#include "coordinator/cluster/remote_launcher.h"
#include "proto/wire/control.h"

namespace braid {

class Mesh;

// The coordinator's connections to the gateways on remote hosts, for the duration of a run. A no-op if there are no
// remote hosts. Hosts are identified by their index in the cluster. The destructor ends the gateways.
class Gateways {
 public:
  struct Remote {
    explicit Remote(const Host& host) : launcher(host) {}

    RemoteLauncher launcher;
    gateway::JoinResponse join_response;
    gateway::Time clock;
    bool lost = false;
  };

  // Starts all gateways concurrently, and adds the host properties that they report to `get_cluster`. Throws one error
  // that lists every host's problem.
  explicit Gateways(Cluster& cluster);
  Gateways(const Gateways&) = delete;
  Gateways& operator=(const Gateways&) = delete;
  ~Gateways();

  const Cluster& get_cluster() const { return cluster_; }
  const Membership& get_membership() const { return membership_; }
  const std::map<size_t, Remote>& get_remotes() const { return remotes_; }

  // Runs `requests[i]` on host `i`. Throws one error that lists every host's problems.
  void check(const PreflightRequests& requests);
  // Sets the destination of the remote hosts' logs and recordings.
  void set_run_directory(const std::string& directory) { membership_.run_directory = directory; }

  void send(size_t host, const gateway::Message& message);
  void send_to_all(const gateway::Message& message);
  // Returns the next message from a remote `braid host`. Never blocks. Call twice a second, since it also serves clock
  // requests and stores replicated files. Throws when a host or a link is lost.
  std::optional<control::Message> receive();
  void add_pollfds(std::vector<pollfd>& pollfds) const;
  // Kills every node, and waits until their files are replicated. Throws if a host is lost meanwhile, but not for one
  // that was lost before.
  void finish();

 private:
  struct Received {
    size_t host;
    gateway::Message message;
  };

  void exchange_handshake(size_t index, const Deadline& deadline);
  void join();
  // Waits for one `Reply` from each host that is not lost.
  template <class Reply>
  std::map<size_t, Reply> gather();
  std::optional<Received> receive_next();
  void require_alive(size_t index);
  void close_channels();

  Cluster& cluster_;
  Membership membership_;
  std::map<size_t, Remote> remotes_;
  std::unique_ptr<Mesh> mesh_;
};

}  // namespace braid
