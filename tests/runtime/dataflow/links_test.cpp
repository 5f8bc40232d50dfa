#include <gtest/gtest.h>

#include "linearroad/schemas/schemas.h"
#include "runtime/dataflow/inputs.h"
#include "runtime/dataflow/output_channel.h"
#include "tests/support/errors.h"

namespace braid::test {
namespace {

// Two producers, each with a link of one byte's credit to one consumer.
class Links : public testing::Test {
 protected:
  static Batch make_batch(uint64_t batch_sequence) {
    Multiarray rows(lr::accidents::schema());
    rows.push_back(0, 0U, uint8_t{0});
    return {{batch_sequence}, rows};
  }

  // Delivers the pending messages of `channel` to `inputs`, and returns their number.
  size_t deliver(OutputChannel& channel) {
    std::vector<Message> sent;
    channel.send_rows(sent);
    channel.send_progress(sent);
    for (const Message& message : sent) inputs.receive(message);
    return sent.size();
  }

  Plan plan{.nodes = {{.name = "a.0"}, {.name = "a.1"}, {.name = "b.0"}}, .links = {{0, 2, "", 1}, {1, 2, "", 1}}};
  std::vector<Message> replies;
  Inputs inputs{plan, 2, {&lr::accidents::schema(), &lr::accidents::schema()}, replies};
  OutputChannel first{0, 1};
  OutputChannel second{1, 1};
};

TEST_F(Links, HoldsBatchUntilEveryFrontierPassesIt) {
  second.push(make_batch(1));
  second.advance({3, {2, 20}});
  deliver(second);
  EXPECT_FALSE(inputs.take_batch());
  EXPECT_EQ(inputs.frontier(), Frontier{});

  first.advance({2, {1, 10}});
  deliver(first);
  EXPECT_EQ(inputs.frontier(), (Frontier{1, {1, 10}}));
  EXPECT_EQ(inputs.take_batch().value().at(0).metadata.sequence, 1);
  EXPECT_EQ(inputs.frontier(), (Frontier{2, {2, 20}}));
}

TEST_F(Links, QueuesRowsWithoutCreditAndHoldsFrontier) {
  first.push(make_batch(0));
  first.push(make_batch(1));
  first.advance({2});
  second.advance({2});
  EXPECT_EQ(deliver(first) + deliver(second), 2);
  EXPECT_TRUE(first.is_blocked());
  EXPECT_TRUE(inputs.take_batch());
  EXPECT_EQ(inputs.frontier().next_batch, 1);

  first.receive(replies.at(0));
  EXPECT_EQ(deliver(first), 1);
  EXPECT_TRUE(inputs.take_batch());
}

TEST_F(Links, ConfirmsEndOfStreamOnlyAfterAllBatches) {
  first.advance({end_of_stream});
  first.request_confirmation(end_of_stream);
  deliver(first);
  inputs.confirm(7);
  EXPECT_TRUE(replies.empty());
  inputs.confirm(end_of_stream);
  first.receive(replies.at(0));
  EXPECT_EQ(first.get_confirmed_sequence(), end_of_stream);
}

TEST_F(Links, RejectsOversizedOrDuplicateBatch) {
  const Multiarray oversized(lr::accidents::schema(), max_message_bytes / 8);
  EXPECT_NE(get_error_message([&] { first.push({{0}, oversized}); }).find("at most 1 GiB"), std::string::npos);
  first.push(make_batch(4));
  EXPECT_EQ(get_error_message([&] { first.push(make_batch(4)); }), "batch 4 was sent twice");
}

TEST_F(Links, DividesLargeRowsIntoPartsUnderCredit) {
  constexpr size_t max_part_bytes = 400;
  OutputChannel channel(0, 1, false, max_part_bytes);
  Batch batch = make_batch(0);
  for (uint32_t vid = 1; vid < 100; ++vid) batch.rows.push_back(0, vid, uint8_t{0});
  channel.push(batch);
  channel.advance({1});
  second.advance({1});
  deliver(second);
  for (uint32_t row_count = 0; row_count < 100; replies.clear()) {
    ASSERT_EQ(inputs.frontier().next_batch, 0);
    ASSERT_EQ(deliver(channel), 1);
    const Batch part = inputs.take_parts().value().at(0);
    EXPECT_LE(part.rows.packed_size(), max_part_bytes);
    EXPECT_EQ(part.first_row, row_count);
    for (const uint32_t vid : part.rows[lr::accidents::vid]) EXPECT_EQ(vid, row_count++);
    EXPECT_EQ(part.is_last_part, row_count == 100);
    channel.receive(replies.at(0));
  }
  EXPECT_EQ(inputs.frontier().next_batch, 1);
}

TEST_F(Links, ReportsLostMessage) {
  std::vector<Message> lost;
  second.push(make_batch(0));
  second.send_rows(lost);
  second.advance({end_of_stream});
  EXPECT_EQ(get_error_message([&] { deliver(second); }), "messages from a.1 were lost: received number 1, expected 0");
}

}  // namespace
}  // namespace braid::test
