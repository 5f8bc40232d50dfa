#include <gtest/gtest.h>
#include <netinet/in.h>
#include <netinet/tcp.h>

#include "runtime/transport/zap_authenticator.h"

namespace braid::test {
namespace {

int get_socket_option(int descriptor, int level, int option) {
  int value = 0;
  socklen_t size = sizeof value;
  return getsockopt(descriptor, level, option, &value, &size) == 0 ? value : -1;
}

TEST(DataLink, HasTcpKeepaliveAtBothEndsThatOutlastsTheHeartbeatTimeout) {
  const Membership membership{
      .network = {.encrypt = false, .heartbeat_timeout_ms = 3'600'000}, .members = {{"a"}}, .address = "127.0.0.1"};
  zmq::context_t context;
  const ZapAuthenticator authenticator(context, membership);
  zmq::socket_t receiver = make_socket(context, zmq::socket_type::pull, 100);
  zmq::socket_t sender = make_socket(context, zmq::socket_type::push, 100);
  connect_without_retry(sender, authenticator.listen(receiver), membership, membership.members[0]);
  ASSERT_TRUE(connected(sender, 30'000));

  int connection_count = 0;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd")) {
    const int descriptor = std::stoi(entry.path().filename());
    if (get_socket_option(descriptor, SOL_SOCKET, SO_PROTOCOL) != IPPROTO_TCP) continue;
    if (get_socket_option(descriptor, SOL_SOCKET, SO_ACCEPTCONN) == 1) continue;
    ++connection_count;
    EXPECT_EQ(get_socket_option(descriptor, SOL_SOCKET, SO_KEEPALIVE), 1);
    EXPECT_EQ(get_socket_option(descriptor, IPPROTO_TCP, TCP_KEEPIDLE), 30);
    EXPECT_GT(get_socket_option(descriptor, IPPROTO_TCP, TCP_KEEPINTVL) *
                  get_socket_option(descriptor, IPPROTO_TCP, TCP_KEEPCNT),
              3600);
  }
  EXPECT_EQ(connection_count, 2);
}

}  // namespace
}  // namespace braid::test
