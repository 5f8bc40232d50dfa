#include "runtime/transport/shared_blocks.h"

#include <gtest/gtest.h>
#include <sys/shm.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <random>

#include "tests/support/errors.h"

namespace braid::test {
namespace {

constexpr size_t min_bytes = SharedBlocks::min_block_bytes;

Bytes make_block(size_t size, char fill_byte) { return Bytes::copy_of(std::string(size, fill_byte)); }

TEST(SharedBlocks, ExportsAllocatedAndImportedBlocksWithoutCopying) {
  SharedBlocks reader;
  SharedBlocks splitter;
  SharedBlocks worker;
  const Bytes batch = reader.allocate(min_bytes);
  const Bytes arrived =
      worker
          .import_block(
              splitter.export_block(splitter.import_block(reader.export_block(batch).value()).value()).value())
          .value();
  batch.data[min_bytes - 1] = std::byte{'x'};
  EXPECT_EQ(arrived.size, min_bytes);
  EXPECT_EQ(arrived.text().back(), 'x');
}

TEST(SharedBlocks, DoesNotExportSmallBlocksOrWhenSegmentIsFull) {
  SharedBlocks sender;
  SharedBlocks receiver;
  EXPECT_FALSE(sender.export_block(make_block(min_bytes - 1, 'a')));
  const size_t half = SharedBlocks::segment_bytes / 2;
  const SharedBlocks::BlockHandle first = sender.export_block(sender.allocate(half)).value();
  const Bytes second = sender.allocate(half);
  EXPECT_EQ(second.size, half);
  EXPECT_FALSE(sender.export_block(second));
  receiver.import_block(first);
  EXPECT_EQ(sender.export_block(second).value().offset, first.offset);
}

TEST(SharedBlocks, PreservesReferencedBlocks) {
  for (uint64_t seed = 0; seed < 5; ++seed) {
    std::mt19937_64 random(seed);
    std::array<SharedBlocks, 3> nodes;
    std::vector<std::pair<SharedBlocks::BlockHandle, std::string>> in_flight;
    for (int step = 0; step < 1000; ++step) {
      SharedBlocks& node = nodes[random() % nodes.size()];
      if (in_flight.size() < random() % 40) {
        const Bytes block = make_block(min_bytes + random() % (4 * min_bytes), static_cast<char>(step));
        in_flight.emplace_back(node.export_block(block).value(), block.text());
      } else if (!in_flight.empty()) {
        std::swap(in_flight[random() % in_flight.size()], in_flight.back());
        const auto [handle, text] = std::move(in_flight.back());
        in_flight.pop_back();
        const Bytes block = node.import_block(handle).value();
        ASSERT_TRUE(block.text() == text) << "seed " << seed << ", step " << step;
        ASSERT_LT(handle.offset, 200 * min_bytes) << "freed memory is not reused";
        if (random() % 2 == 0) in_flight.emplace_back(node.export_block(block).value(), text);
      }
    }
  }
}

TEST(SharedBlocks, FreesSegmentOfKilledProcessAfterLastReference) {
  std::array<int, 2> channel{};
  ASSERT_EQ(pipe(channel.data()), 0);
  SharedBlocks::BlockHandle handle;
  const pid_t sender = fork();
  if (sender == 0) {
    SharedBlocks own;
    handle = own.export_block(make_block(min_bytes, 'k')).value();
    if (write(channel[1], &handle, sizeof handle) > 0) pause();
    _exit(1);
  }
  close(channel[1]);
  ASSERT_EQ(read(channel[0], &handle, sizeof handle), sizeof handle);
  close(channel[0]);
  Bytes block = SharedBlocks().import_block(handle).value();
  kill(sender, SIGKILL);
  waitpid(sender, nullptr, 0);
  EXPECT_TRUE(block.text() == make_block(min_bytes, 'k').text());

  block = {};
  shmid_ds status{};
  EXPECT_NE(shmctl(handle.segment, IPC_STAT, &status), 0);
  EXPECT_FALSE(SharedBlocks().import_block(handle));
}

TEST(SharedBlocks, RejectsInvalidHandle) {
  SharedBlocks sender;
  const auto [segment, segment_nonce, offset, size] = sender.export_block(make_block(min_bytes, 'a')).value();
  const auto make_expected_error = [](uint64_t block_offset, uint64_t block_size) {
    return std::format("a message is damaged: invalid shared block of {} bytes at offset {}", block_size, block_offset);
  };
  const auto get_import_error = [](const SharedBlocks::BlockHandle& handle) {
    return get_error_message([&] { SharedBlocks().import_block(handle); });
  };
  EXPECT_FALSE(SharedBlocks().import_block({segment, segment_nonce + 1, offset, size}));
  EXPECT_EQ(get_import_error({segment, segment_nonce, 0, size}), make_expected_error(0, size));
  EXPECT_EQ(get_import_error({segment, segment_nonce, offset + 1, size}), make_expected_error(offset + 1, size));
  EXPECT_EQ(get_import_error({segment, segment_nonce, offset, SharedBlocks::segment_bytes}),
            make_expected_error(offset, SharedBlocks::segment_bytes));
  EXPECT_EQ(get_import_error({segment, segment_nonce, offset, UINT64_MAX}), make_expected_error(offset, UINT64_MAX));
}

}  // namespace
}  // namespace braid::test
