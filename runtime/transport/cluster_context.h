#pragma once

#include "runtime/transport/run_clock.h"
#include "runtime/transport/zap_authenticator.h"

namespace braid {

// The state that a node needs only in a multi-host run.
struct ClusterContext {
  ClusterContext(zmq::context_t& context, const std::filesystem::path& directory)
      : socket_directory(directory),
        membership(Membership::load(directory)),
        clock(directory),
        authenticator(context, membership) {
    authenticator.open();
  }

  std::filesystem::path socket_directory;
  Membership membership;
  RunClock clock;
  ZapAuthenticator authenticator;
};

}  // namespace braid
