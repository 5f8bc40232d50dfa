#include "splitter/source/stream_watermark.h"

#include <gmock/gmock.h>

#include <ctime>

#include "proto/declarations.h"
#include "runtime/os/clock.h"

namespace braid::test {
namespace {

const Schema times_schema = make_schema({"times", {{"time", {}}}, "time"});
constexpr int64_t day = 86'400;

class LiveWatermark : public testing::Test {
 protected:
  void connect(uint64_t sender) { watermark.add_events({{sender}}); }
  int64_t disconnect(uint64_t sender) {
    watermark.add_events({{.sender = sender, .disconnects = true}});
    watermark.observe_rows(Multiarray(times_schema), {}, now_ns);
    return watermark.get_time();
  }

  // Returns the watermark after the rows.
  int64_t send(uint64_t sender, const std::vector<int64_t>& times) {
    Multiarray rows(times_schema);
    for (const int64_t time : times) rows.push_back(time);
    watermark.add_events({{sender, times.size()}});
    far_future_count += watermark.observe_rows(rows, {}, now_ns);
    return watermark.get_time();
  }

  const ReaderPlan plan{.max_jump = 3600, .idle_timeout_ms = 1000};
  StreamWatermark watermark{plan, times_schema, true};
  int64_t now_ns = 0;
  uint64_t far_future_count = 0;
};

TEST_F(LiveWatermark, IsMinimumOfConnectedSenders) {
  connect(1);
  connect(2);
  EXPECT_EQ(send(1, {100, 200, 900}), no_time);
  EXPECT_EQ(send(2, {100, 150}), 150);
  connect(3);
  EXPECT_EQ(send(2, {700}), 150);
  EXPECT_EQ(disconnect(3), 700);
  EXPECT_EQ(disconnect(2), 900);
}

TEST_F(LiveWatermark, IgnoresIdleSenderAndFollowsWallClockIfAllAreIdle) {
  connect(1);
  connect(2);
  EXPECT_EQ(send(1, {100, 200}), no_time);
  now_ns += ns_per_second;
  EXPECT_EQ(send(1, {300}), 300);
  watermark.advance_idle(now_ns, now_ns + 5 * ns_per_second);
  EXPECT_EQ(watermark.get_time(), 305);
}

TEST_F(LiveWatermark, AdvancesOverConnectionsOfOneRowEach) {
  for (uint64_t sender = 1; sender <= 5; ++sender) {
    connect(sender);
    send(sender, {100 * static_cast<int64_t>(sender)});
    disconnect(sender);
  }
  EXPECT_EQ(watermark.get_time(), 500);
}

TEST_F(LiveWatermark, NeverPassesWallClock) {
  const int64_t now = std::time(nullptr);
  connect(1);
  EXPECT_EQ(send(1, std::vector(100, now + day)), no_time);
  EXPECT_EQ(send(1, {now - 20, now - 10, now + 50, now + 600}), now - 10);
  EXPECT_EQ(send(1, std::vector(100, now + 600)), now - 10);
  EXPECT_EQ(far_future_count, 201);
}

TEST_F(LiveWatermark, IgnoresSenderThatIsAlwaysAhead) {
  connect(1);
  connect(2);
  send(2, std::vector(3, std::time(nullptr) + day));
  EXPECT_EQ(send(1, {100, 200}), 200);
}

TEST_F(LiveWatermark, NewSenderDoesNotInheritWatermarkOfFasterOne) {
  connect(1);
  connect(2);
  send(2, {800, 900});
  disconnect(2);
  connect(3);
  send(3, {100, 200});
  EXPECT_EQ(send(1, {800, 900}), 200);
}

TEST_F(LiveWatermark, DenseFeedIsNotSparseAfterTwoOutliers) {
  connect(1);
  send(1, std::vector<int64_t>(20, 100));
  EXPECT_EQ(send(1, {day, 2 * day, 101}), 101);
}

TEST_F(LiveWatermark, IgnoresOutlierOfPastTimes) {
  connect(1);
  EXPECT_EQ(send(1, {100, 101, 400 * day, 102, 400 * day, 103}), 103);
  EXPECT_EQ(far_future_count, 2);
}

TEST_F(LiveWatermark, JumpsAfterTenConsecutiveOutliers) {
  connect(1);
  send(1, {1, 2});
  EXPECT_EQ(send(1, std::vector(9, day)), 2);
  EXPECT_EQ(send(1, {day}), day);
}

TEST_F(LiveWatermark, FollowsSparseFeedAtOnce) {
  connect(1);
  send(1, {day, 2 * day});
  for (const int64_t index : {3, 4, 7, 8}) EXPECT_EQ(send(1, {index * day}), index * day);
  EXPECT_EQ(far_future_count, 0);
}

}  // namespace
}  // namespace braid::test
