#include <gmock/gmock.h>

#include <format>
#include <random>
#include <set>

#include "dbnode/mysql/connection.h"
#include "dbnode/store/loader.h"
#include "linearroad/history/entry_sorter.h"
#include "linearroad/history/packing.h"
#include "linearroad/plugin/catalog.h"
#include "linearroad/schemas/schemas.h"
#include "linearroad/validator/expected_answers.h"
#include "proto/detail/format_text.h"
#include "runtime/connectors/file/open_rows.h"
#include "runtime/formats/csv/formatter.h"
#include "tests/support/cases.h"
#include "tests/support/errors.h"
#include "tests/support/files.h"

namespace braid::test {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;

TEST(Packing, RoundTripsSeriesOfEveryWidth) {
  std::mt19937_64 random(1);
  for (int width = 0; width <= 64; ++width) {
    std::vector<int64_t> values(1 + random() % 70);
    const uint64_t min_value = random();
    for (int64_t& value : values) value = static_cast<int64_t>(min_value + (width == 0 ? 0 : random() >> (64 - width)));
    std::string bytes;
    lr::pack_series(values, bytes);
    lr::Unpacker unpacker(bytes);
    const lr::Series series = unpacker.read_series(values.size());
    for (size_t i = 0; i < values.size(); ++i) ASSERT_EQ(series[i], values[i]) << width;
    EXPECT_TRUE(unpacker.empty());
    bytes.pop_back();
    EXPECT_THAT(get_error_message([&] { lr::Unpacker(bytes).read_series(values.size()); }), HasSubstr("damaged"));
  }
}

TEST(EntrySorter, SortsWithAnyRunLength) {
  const ScratchDirectory scratch;
  std::mt19937_64 random(2);
  for (const size_t run_entries : {1, 7, 250, 1000, 5000}) {
    lr::EntrySorter sorter(scratch.path(), run_entries);
    std::multiset<std::pair<uint64_t, uint64_t>> added;
    for (uint64_t value = 0; value < 1000; ++value) {
      const uint64_t key = random() % 300 << 50;
      sorter.add({value, key});
      added.emplace(key, value);
    }
    std::vector<std::pair<uint64_t, uint64_t>> sorted;
    sorter.drain([&](std::span<const lr::Entry> entries) {
      for (const lr::Entry& entry : entries) sorted.emplace_back(entry.key, entry.value);
    });
    EXPECT_TRUE(std::ranges::is_sorted(sorted, {}, &std::pair<uint64_t, uint64_t>::first));
    EXPECT_EQ(std::multiset(sorted.begin(), sorted.end()), added);
  }
}

TEST(Manifest, SatisfiesOnlyCompatibleRequirements) {
  const StoredHistory tolls{"tolls", "packed", 1, "abc", 8, {{"VID", 10}}};
  const Manifest stored{.shard = 1, .shard_count = 2, .server = "MariaDB 10.11", .histories = {{"trips"}, tolls}};
  const auto satisfies = [&](const std::function<void(Manifest&, StoredHistory&)>& change) {
    Manifest required = stored;
    required.histories = {tolls};
    change(required, required.histories.front());
    return Manifest::decode("", stored.encode()).satisfies(required);
  };
  EXPECT_TRUE(satisfies([](auto&, auto& history) { history.source = "moved.csv"; }));
  EXPECT_TRUE(satisfies([](auto&, auto& history) { history.copy_count = 2; }));
  EXPECT_TRUE(satisfies([](auto& required, auto&) { required.shard = 3, required.shard_count = 4; }));
  EXPECT_FALSE(satisfies([](auto& required, auto&) { required.shard = 2, required.shard_count = 4; }));
  EXPECT_FALSE(satisfies([](auto& required, auto&) { required.shard_count = 3; }));
  EXPECT_FALSE(satisfies([](auto& required, auto&) { required.server = "MySQL 9.6"; }));
  EXPECT_FALSE(satisfies([](auto&, auto& history) { history.copy_count = 9; }));
  EXPECT_FALSE(satisfies([](auto&, auto& history) { history.copy_count = 1, history.strides.clear(); }));
  EXPECT_FALSE(satisfies([](auto&, auto& history) { history.strides["VID"] = 11; }));
  EXPECT_FALSE(satisfies([](auto&, auto& history) { history.contents = "abd"; }));
  EXPECT_FALSE(satisfies([](auto&, auto& history) { history.layout = "plain"; }));
  EXPECT_FALSE(satisfies([](auto&, auto& history) { history.layout_version = 2; }));

  std::string newer = stored.encode();
  newer.replace(newer.find("\"format\": 1"), 11, "\"format\": 2");
  EXPECT_FALSE(Manifest::decode("", newer).is_usable());
  EXPECT_FALSE(Manifest::decode("", "{\"format\": 1").is_usable());
}

// Loads and looks up in this process, with a real server.
class Histories : public testing::Test {
 protected:
  Histories() { lr::add_functions(catalog); }

  Manifest provide_manifest(const HistoryPlan& history, uint32_t shard = 0, uint32_t shard_count = 1) {
    const NodePlan node{.number = shard, .role = ShardPlan{.shards = shard_count, .histories = {history}}};
    return provide_shard(*store, plan, node, catalog, [](const std::string&) {}).manifest;
  }

  // Returns all multiplied copies of the rows in `path`.
  Multiarray read_multiplied(const std::string& path, const Schema& schema) const {
    Multiarray rows(schema);
    for (const auto source = open_rows(path, schema); const std::optional<Multiarray> batch = source->next();) {
      const Multiplier multiplier(*batch, plan.multiplication);
      for (uint32_t copy = 0; copy < plan.multiplication.copies; ++copy) {
        multiplier.append_copy(copy, 0, batch->size(), rows);
      }
    }
    return rows;
  }

  std::vector<std::string> look_up_answers(const HistoryPlan& history, uint32_t shard_count,
                                           const Multiarray& requests) {
    const Layout& layout = catalog.queries.at(history.function).layout(history.layout);
    std::string text;
    for (uint32_t shard = 0; shard < shard_count; ++shard) {
      Multiarray shard_requests(requests.schema());
      for (size_t row = 0; row < requests.size(); ++row) {
        if (requests.at(*requests.schema().find_column("xway"), row) % shard_count == shard)
          shard_requests.append(requests, row, 1);
      }
      const std::unique_ptr<OpenShard> open = store->open(provide_manifest(history, shard, shard_count));
      Connection connection(open->get_location().server, 60);
      text += CsvFormatter().format(layout.look_up(connection, layout.table, shard_requests).rows);
    }
    return normalize_answers(text);
  }

  // Writes the lines in random order, some of them twice.
  std::string write_shuffled(std::string_view name, const std::map<std::string, std::string>& values_by_key) {
    std::vector<std::string> lines;
    for (const auto& [key, values] : values_by_key) lines.insert(lines.end(), 1 + (random_below(9) == 0), key + values);
    std::ranges::shuffle(lines, random);
    return scratch.write(name, std::format("{}\n", join_text(lines, "\n")));
  }

  int64_t random_below(uint64_t limit) { return static_cast<int64_t>(random() % limit); }

  ScratchDirectory scratch;
  Catalog catalog;
  Plan plan;
  std::unique_ptr<ShardStore> store = make_managed_store(scratch / "data");
  std::mt19937_64 random{3};
};

TEST_F(Histories, BothTollLayoutsMatchValidator) {
  const auto vid = [&] { return random_below(8) == 0 ? 1'000'000'000 - random_below(3) * 1000 : random_below(40); };
  std::map<std::string, std::string> rows;
  for (int i = 0; i < 6000; ++i) {
    const int64_t toll = random_below(50) == 0 ? static_cast<int64_t>(random()) : random_below(100);
    rows[std::format("{},{},{},", vid(), random_below(71), random_below(4))] = std::to_string(toll);
  }
  std::string input;
  std::string requests;
  for (int qid = 0; qid < 600; ++qid) {
    const std::array key{vid(), random_below(5), random_below(71)};
    input += std::format("3,0,{},0,{},0,0,0,0,{},0,0,0,0,{}\n", key[0], key[1], qid, key[2]);
    requests += std::format("0,{},{}\n", qid, join_text(key, ","));
  }
  const std::string path = write_shuffled("history.csv", rows);
  for (const auto& [copy_count, shard_count] : {std::pair(1U, 1U), {4, 3}}) {
    plan.multiplication = {copy_count, {{"VID", 1'000'000'003}, {"XWay", 5}, {"QID", 600}}};
    const Multiarray history = read_multiplied(path, lr::toll_history::schema());
    const std::vector<std::string> expected = normalize_answers(lr::validator::format_expected_answers(
        read_multiplied(scratch.write("input", input), lr::events::schema()), &history));
    ASSERT_GT(expected.size(), 100 * copy_count);
    const Multiarray request_rows =
        read_multiplied(scratch.write("requests", requests), lr::expenditure_requests::schema());
    EXPECT_EQ(look_up_answers({"lr.expenditure", path, "packed"}, shard_count, request_rows), expected);
    EXPECT_EQ(look_up_answers({"lr.expenditure", path, "plain"}, shard_count, request_rows), expected);
  }
}

TEST_F(Histories, TravelTimesMatchValidator) {
  // Around the end of the week, so that trips match history rows and wrap around.
  const auto minute_of_week = [&] { return (10'080 - 40 + random_below(100)) % 10'080; };
  std::map<std::string, std::string> rows;
  for (int i = 0; i < 40'000; ++i) {
    const int64_t minute = minute_of_week();
    rows[std::format("{},{},{},{},{},", 1 + minute / 1440 + 7 * random_below(10), 1 + minute % 1440, random_below(2),
                     random_below(2), random_below(100))] =
        std::format("{},{},{}", random_below(148) - 20, random_below(random_below(50) == 0 ? 65'536 : 200),
                    random_below(1000));
  }
  std::string input;
  std::string requests;
  for (int qid = 0; qid < 400; ++qid) {
    const int64_t xway = random_below(3);
    const int64_t minute = minute_of_week();
    const std::string trip =
        std::format("{},{},{},{}", random_below(100), random_below(100), 1 + minute / 1440, 1 + minute % 1440);
    input += std::format("4,0,0,0,{},0,0,0,0,{},{},0\n", xway, qid, trip);
    requests += std::format("0,{},{},{}\n", qid, xway, trip);
  }
  const std::string path = write_shuffled("segments.csv", rows);
  for (const auto& [copy_count, shard_count] : {std::pair(1U, 1U), {3, 2}}) {
    plan.multiplication = {copy_count, {{"VID", 1}, {"XWay", 3}, {"QID", 400}}};
    const Multiarray history = read_multiplied(path, lr::segment_history::schema());
    const Multiarray events = read_multiplied(scratch.write("input", input), lr::events::schema());
    const Multiarray request_rows = read_multiplied(scratch.write("requests", requests), lr::travel_requests::schema());
    EXPECT_EQ(look_up_answers({"lr.travel_time", path, "packed"}, shard_count, request_rows),
              normalize_answers(lr::validator::format_expected_answers(events, nullptr, &history)));
  }
}

TEST_F(Histories, RejectsInvalidRowWithLineAndLeavesNoFiles) {
  const auto get_load_error = [&](const std::string& function, const std::string& text) {
    return get_error_message([&] { provide_manifest({function, scratch.write("bad.csv", text), "packed"}); });
  };
  EXPECT_THAT(get_load_error("lr.expenditure", "VID,Day,XWay,Toll\n7,2,1,5\n7,2,1,5\n\n7,2,0,6\n7,2,1,6\n"),
              HasSubstr("bad.csv:6: an earlier row has VID 7, Day 2 and XWay 1 too"));
  for (const char* other : {"21,60,0", "20,61,0", "20,60,1099511627776", "-1,60,0"}) {
    EXPECT_THAT(
        get_load_error("lr.travel_time", std::format("8,1,0,1,9,20,60,0\n1,1,0,1,9,3,3,3\n8,1,0,1,9,{}\n", other)),
        HasSubstr("bad.csv:3: an earlier row has Day 8, Min 1, XWay 0, Dir 1 and Seg 9 too"));
  }
  EXPECT_THAT(get_load_error("lr.expenditure", "1,1,0,5\n1,71,0,5\n"), HasSubstr("bad.csv:2: Day is 71"));
  plan.multiplication = {2, {{"VID", 7}, {"XWay", 1}}};
  EXPECT_THAT(get_load_error("lr.expenditure", "7,1,0,5\n"), HasSubstr("VID reaches 7"));
  EXPECT_TRUE(std::filesystem::is_empty(scratch / "data"));
}

TEST_F(Histories, OpenShardRejectsWritesAndRemoval) {
  const auto open =
      store->open(provide_manifest({"lr.expenditure", scratch.write("history.csv", "1,1,0,5\n"), "plain"}));
  Connection connection(open->get_location().server, 60);
  EXPECT_THAT(get_error_message([&] { connection.execute("DELETE FROM historical_toll"); }), HasSubstr("READ ONLY"));
  EXPECT_THAT(get_error_message([&] { store->remove(store->list().front().name); }), HasSubstr("in use"));
}

TEST_F(Histories, EmptyHistoryMatchesNothing) {
  const Multiarray request_rows =
      read_multiplied(scratch.write("requests", "0,0,1,0,1\n"), lr::expenditure_requests::schema());
  EXPECT_THAT(look_up_answers({"lr.expenditure", scratch.write("history.csv", ""), "packed"}, 1, request_rows),
              IsEmpty());
}

}  // namespace
}  // namespace braid::test
