#include <gmock/gmock.h>
#include <sched.h>

#include <format>
#include <random>

#include "proto/plan/load_balancer.h"
#include "runtime/os/clock.h"
#include "runtime/process/cpu_affinity.h"
#include "runtime/transport/run_clock.h"
#include "runtime/transport/zap_authenticator.h"
#include "tests/support/files.h"

namespace braid::test {
namespace {

class SyntheticMachine : public testing::Test {
 protected:
  void TearDown() override {
    for (const char* variable : {"HWLOC_SYNTHETIC", "HWLOC_THISSYSTEM"}) unsetenv(variable);
  }

  // With `is_this_system`, the topology's CPUs and their affinity limits are those of this machine.
  static void set_synthetic_topology(const char* description, bool is_this_system = false) {
    setenv("HWLOC_SYNTHETIC", description, 1);
    setenv("HWLOC_THISSYSTEM", is_this_system ? "1" : "0", 1);
  }
};

TEST_F(SyntheticMachine, BindsWorkersToNumaNodesRoundRobin) {
  set_synthetic_topology("pack:4 numa:2 core:8 pu:1");
  for (uint32_t rank = 0; rank < 150; ++rank) {
    const Binding binding = compute_binding(rank);
    EXPECT_EQ(binding.numa_nodes, std::to_string(rank % 8));
    EXPECT_EQ(binding.cpus, std::format("{}-{}", rank % 8 * 8, rank % 8 * 8 + 7));
  }
}

TEST_F(SyntheticMachine, SkipsSecondaryMemoryNodes) {
  set_synthetic_topology("pack:2 [numa] [numa] core:4 pu:1");
  EXPECT_EQ(compute_binding(0).cpus, "0-3");
  EXPECT_EQ(compute_binding(1).cpus, "4-7");
  EXPECT_EQ(compute_binding(2).numa_nodes, compute_binding(0).numa_nodes);
}

TEST_F(SyntheticMachine, BindsOnlyToAllowedCpus) {
  cpu_set_t allowed{};
  sched_getaffinity(0, sizeof allowed, &allowed);
  if (!CPU_ISSET(0, &allowed) || !CPU_ISSET(1, &allowed)) GTEST_SKIP() << "requires CPUs 0 and 1";
  set_synthetic_topology("numa:8 core:1 pu:1", true);
  EXPECT_EQ(compute_binding(0).cpus, "0");
  EXPECT_EQ(compute_binding(1).cpus, "1");

  // Ranks are per host, and the binding is read back from the kernel.
  const WorkerPlan pinned{.pin = true};
  const Plan plan{
      .nodes = {{.host = "a", .role = pinned}, {.host = "b", .role = pinned}, {.host = "b", .role = pinned}}};
  EXPECT_EQ(bind_to_numa_node(plan, 2).cpus, "1");
  for (uint32_t rank = 0; rank < 3; ++rank) EXPECT_EQ(compute_binding(rank).cpus, "1");
  sched_setaffinity(0, sizeof allowed, &allowed);
}

TEST(LoadBalancer, AssignsInProportionToCapacity) {
  std::vector<WeightedLoad> loads{{8}, {1}, {3}};
  for (int i = 0; i < 3; ++i) EXPECT_EQ(assign_least_loaded(loads), i);
  for (int i = 3; i < 24; ++i) assign_least_loaded(loads);
  for (const WeightedLoad& load : loads) EXPECT_EQ(load.taken, 2 * load.capacity);
}

TEST(ClockOffset, FollowsADriftingClockOverAJitteryLink) {
  std::mt19937_64 random(1);
  const auto delay_ns = [&] { return 100'000 + static_cast<int64_t>(std::exponential_distribution(1e-6)(random)); };
  const auto true_offset_ns = [](int64_t own_ns) { return -86'400 * ns_per_second + own_ns / 10'000; };
  ClockOffset offset;
  for (int64_t request_ns = 0; request_ns < 3 * 3600 * ns_per_second; request_ns += 200 * ns_per_ms) {
    const int64_t remote_ns = request_ns + delay_ns();
    const int64_t response_ns = remote_ns + delay_ns();
    offset.add_round_trip(request_ns, remote_ns + true_offset_ns(remote_ns), response_ns);
    const int64_t error_ns = std::abs(offset.offset_ns() - true_offset_ns(response_ns));
    ASSERT_LE(error_ns, offset.error_ns(response_ns));
    ASSERT_LT(error_ns, 2 * ns_per_ms);
  }
}

TEST(RunClock, SharesOffsetAndIsMonotonic) {
  const ScratchDirectory directory;
  RunClock gateway(directory.path());
  RunClock node(directory.path());
  gateway.set_offset(1000 * ns_per_second);
  const int64_t reading_ns = node.now_ns();
  EXPECT_GT(reading_ns, get_steady_time_ns() + 900 * ns_per_second);
  gateway.set_offset(0);
  EXPECT_EQ(node.now_ns(), reading_ns);
}

TEST(ZapAuthenticator, AdmitsOnlyMembers) {
  const std::array keys{KeyPair::make(), KeyPair::make(), KeyPair::make()};
  const Membership server{.members = {{"a", keys[0].public_key}, {"b", keys[1].public_key}},
                          .address = "127.0.0.1",
                          .secret_key = keys[0].secret_key};
  zmq::context_t context;
  ZapAuthenticator authenticator(context, server);
  zmq::socket_t inbox(context, zmq::socket_type::pull);
  const std::string endpoint = authenticator.listen(inbox);
  authenticator.open();

  const auto is_admitted = [&](const Membership& client, int64_t timeout_ms) {
    zmq::socket_t socket(context, zmq::socket_type::push);
    socket.set(zmq::sockopt::linger, 0);
    connect_authenticated(socket, endpoint, client, server.members[0]);
    socket.send(zmq::str_buffer("rows"));
    inbox.set(zmq::sockopt::rcvtimeo, static_cast<int>(timeout_ms));
    zmq::message_t received;
    return inbox.recv(received).has_value();
  };
  EXPECT_FALSE(is_admitted({.network = {.encrypt = false}}, 300));
  EXPECT_FALSE(is_admitted({.members = {{"b", keys[2].public_key}}, .secret_key = keys[2].secret_key}, 300));
  EXPECT_TRUE(is_admitted({.members = server.members, .self = 1, .secret_key = keys[1].secret_key}, 30'000));
}

}  // namespace
}  // namespace braid::test
