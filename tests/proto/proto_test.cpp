#include <gtest/gtest.h>

#include <cstring>
#include <msgpack.hpp>
#include <random>

#include "linearroad/schemas/schemas.h"
#include "proto/batch/partition.h"
#include "proto/declarations.h"
#include "proto/wire/control.h"
#include "proto/wire/message.h"
#include "tests/support/errors.h"

namespace braid::test {
namespace {

namespace tolls = lr::tolls;

Multiarray make_numbered_rows(uint32_t count) {
  Multiarray rows(tolls::schema());
  for (uint32_t i = 0; i < count; ++i) rows.push_back(i, static_cast<int32_t>(i / 2), int8_t{-1}, int64_t{i} << 33);
  return rows;
}

std::vector<uint32_t> get_vids(const Multiarray& rows) { return {rows[tolls::vid].begin(), rows[tolls::vid].end()}; }

TEST(Multiarray, PacksAsOneMessagePackBinForEachColumn) {
  const Bytes block = make_numbered_rows(5).pack();
  std::vector<uint32_t> bin_sizes;
  for (size_t offset = 0; offset < block.size;) {
    const msgpack::object_handle value =
        msgpack::unpack(reinterpret_cast<const char*>(block.data.get()), block.size, offset);
    if (!value->is_nil()) bin_sizes.push_back(value->as<msgpack::type::raw_ref>().size);
  }
  EXPECT_EQ(bin_sizes, (std::vector<uint32_t>{20, 20, 5, 40}));
}

TEST(Multiarray, PacksAndUnpacksWithoutCopyWhenFull) {
  const Multiarray rows = make_numbered_rows(5).clone();
  EXPECT_EQ(Multiarray::unpack(tolls::schema(), 5, rows.pack())[tolls::toll].data(), rows[tolls::toll].data());
}

TEST(Multiarray, PacksTheTextsOfANarrowedCopy) {
  const Schema wide = make_schema({"wide", {{"number", {}}, {"text", {Meaning::text}}, {"dropped", {}}}});
  const Schema narrow = make_schema({"narrow", {{"number", {}}, {"text", {Meaning::text}}}});
  const Schema textless = make_schema({"textless", {{"number", {}}}});
  for (size_t length = 0; length < 64; ++length) {
    const std::string text(length, 'x');
    Multiarray rows(wide);
    rows.push_back(int64_t{5}, rows.keep_text(text), int64_t{0});
    EXPECT_EQ(Multiarray::unpack(narrow, 1, rows.as(narrow).pack()).text(1, 0), text);
    EXPECT_EQ(Multiarray::unpack(textless, 1, rows.as(textless).pack()).at(0, 0), 5);
  }
}

TEST(Multiarray, CopiesMisalignedBlock) {
  const Bytes block = make_numbered_rows(3).pack();
  const Bytes buffer = Bytes::allocate(block.size + 1);
  std::memcpy(&buffer.data[1], block.data.get(), block.size);
  const Multiarray rows = Multiarray::unpack(tolls::schema(), 3, {{buffer.data, &buffer.data[1]}, block.size});
  EXPECT_EQ(reinterpret_cast<uintptr_t>(rows[tolls::toll].data()) % 8, 0);
  EXPECT_EQ(rows[tolls::toll][2], int64_t{2} << 33);
}

TEST(Multiarray, RejectsBlockOfWrongSize) {
  const Bytes block = make_numbered_rows(4).pack();
  EXPECT_EQ(get_error_message([&] { Multiarray::unpack(tolls::schema(), 9, block); }),
            "104 bytes are not 9 rows of lr.tolls");
  EXPECT_THROW(Multiarray::unpack(tolls::schema(), UINT64_MAX, block), Error);
  block.data[7] = std::byte{99};
  EXPECT_EQ(get_error_message([&] { Multiarray::unpack(tolls::schema(), 4, block); }),
            "column vid of lr.tolls has the wrong length");
}

TEST(Partition, MatchesARowByRowModelForRunsOfAnyLength) {
  for (uint32_t seed = 0; seed < 100; ++seed) {
    std::mt19937 random(seed);
    const Multiarray rows = make_numbered_rows(random() % 2000);
    const size_t partition_count = 1 + random() % 7;
    const uint32_t mean_run_length = 1 << random() % 9;
    Routing routing;
    std::vector<std::vector<uint32_t>> expected(partition_count);
    for (uint32_t row = 0, key = 0; row < rows.size(); ++row) {
      if (random() % mean_run_length == 0) key = random();
      routing.keys.push_back(key);
      const bool broadcast = random() % (4 * mean_run_length) == 0;
      if (broadcast) routing.broadcast.push_back(row);
      for (size_t part = 0; part < partition_count; ++part) {
        if (broadcast || key % partition_count == part) expected[part].push_back(row);
      }
    }
    const std::vector<Multiarray> actual = partition(rows, routing, partition_count);
    for (size_t part = 0; part < partition_count; ++part)
      ASSERT_EQ(get_vids(actual.at(part)), expected[part]) << "seed " << seed;
  }
}

TEST(Message, RoundTripsHeader) {
  const Message sent{.link = 3,
                     .number = 9,
                     .frontier = {end_of_stream, {4, -5}},
                     .metadata = {7, 1234567890123, true},
                     .first_row = 5,
                     .is_last_part = false,
                     .rows = 2,
                     .confirmation = 8};
  const Message received = decode_message(encode_header(sent), {});
  EXPECT_EQ(received.frontier, sent.frontier);
  EXPECT_EQ(received.metadata, sent.metadata);
  EXPECT_EQ(received.first_row, 5);
  EXPECT_FALSE(received.is_last_part);
  EXPECT_EQ(encode_header(received), encode_header(sent));
}

TEST(Message, RejectsMalformedHeaderAndUnknownVersion) {
  std::string header = encode_header({});
  for (size_t size = 0; size < header.size(); ++size) EXPECT_THROW(decode_message(header.substr(0, size), {}), Error);
  EXPECT_THROW(decode_message(header + '\0', {}), Error);
  EXPECT_THROW(decode_message("\x91\x01", {}), Error);
  EXPECT_THROW(decode_message("\xdd\xff\xff\xff\xff", {}), Error);
  header[3] = 3;  // after the array's length
  EXPECT_EQ(get_error_message([&] { decode_message(header, {}); }),
            "a message has version 3; this Braid supports versions 1 to 2");
}

TEST(Control, RoundTripsPlan) {
  Plan plan{.multiplication = {4, {{"VID", 10}}}};
  plan.nodes.push_back(
      {.name = "tolls.0", .role = MergerPlan{.writer = WriterPlan{"caf\xe9.csv", 5000, 0, Store::paced}}});
  const Plan received = std::get<control::Assignment>(control::decode(control::encode(control::Assignment{plan}))).plan;
  EXPECT_EQ(received.multiplication.strides, plan.multiplication.strides);
  const WriterPlan writer = std::get<MergerPlan>(received.nodes.at(0).role).writer.value();
  EXPECT_EQ(writer.file, "caf\xe9.csv");
  EXPECT_EQ(writer.store, Store::paced);
  EXPECT_THROW(control::decode("\x80"), Error);
}

TEST(Multiplication, RejectsCopyCountThatOverflowsRange) {
  EXPECT_NO_THROW(verify_multiplication(tolls::schema(), {4, {{"VID", 1 << 30}}}));
  EXPECT_EQ(get_error_message([] { verify_multiplication(tolls::schema(), {5, {{"VID", 1 << 30}}}); }),
            "multiply=5 would take VID past 4294967295: with a stride of 1073741824, the maximum is 4");
}

TEST(Multiplication, RejectsValueEqualToStride) {
  EXPECT_EQ(get_error_message([] { const Multiplier copies(make_numbered_rows(4), {2, {{"VID", 3}}}); }),
            "VID is 3; to be multiplied it must be below its stride, 3");
}

TEST(ResponseTimes, CountsRowAtDeadlineAsOnTime) {
  ResponseTimes times(5000);
  times.add(0, 3, 98);
  times.add(1, 5000, 1);
  times.add(1, 5001, 1);
  EXPECT_EQ(times.total().late, 1);
  EXPECT_EQ(format_minutes_csv({{"tolls", times.by_minute()}}),
            "output,minute,rows,late,p50_ms,p99_ms,max_ms\ntolls,0,98,0,3,3,3\ntolls,1,2,1,5001,5001,5001\n");
}

}  // namespace
}  // namespace braid::test
