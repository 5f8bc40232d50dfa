#pragma once

#include <cstdint>

#include "proto/schema.h"

// The rows of Linear Road, one namespace for each stream. docs/linear-road.md gives their meaning and ranges.
namespace braid::lr {

constexpr int segments = 100;

// The input. 99% of rows are position reports, which define the columns; requests reuse those that they do not need.
namespace events {
enum : uint8_t { position_report = 0, balance_request = 2, expenditure_request = 3, travel_request = 4 };

constexpr Column<uint8_t> type{0, "type"};
constexpr Column<int32_t> time{1, "time"};
constexpr Column<uint32_t> vid{2, "vid"};
constexpr Column<int8_t> speed{3, "speed"};
constexpr Column<uint16_t> xway{4, "xway"};
constexpr Column<uint8_t> lane{5, "lane"};
constexpr Column<uint8_t> dir{6, "dir"};
constexpr Column<int8_t> seg{7, "seg"};  // -1 to 100; clamped by the rules, not by the reader
constexpr Column<int32_t> pos{8, "pos"};

constexpr auto qid = pos;  // the bits of an unsigned number
constexpr auto day = seg;
constexpr auto first_seg = seg;
constexpr auto end_seg = speed;
constexpr auto weekday = lane;
constexpr auto minute_of_day = vid;
const Schema& schema();
}  // namespace events

namespace tolls {
constexpr Column<uint32_t> vid{0, "vid"};
constexpr Column<int32_t> time{1, "time"};
constexpr Column<int8_t> lav{2, "lav"};
constexpr Column<int64_t> toll{3, "toll"};
const Schema& schema();
}  // namespace tolls

namespace accidents {
constexpr Column<int32_t> time{0, "time"};
constexpr Column<uint32_t> vid{1, "vid"};
constexpr Column<uint8_t> seg{2, "seg"};
const Schema& schema();
}  // namespace accidents

namespace balances {
constexpr Column<int32_t> time{0, "time"};
constexpr Column<uint32_t> qid{1, "qid"};
constexpr Column<int64_t> balance{2, "balance"};
const Schema& schema();
}  // namespace balances

namespace expenditure_requests {
constexpr Column<int32_t> time{0, "time"};
constexpr Column<uint32_t> qid{1, "qid"};
constexpr Column<uint32_t> vid{2, "vid"};
constexpr Column<uint16_t> xway{3, "xway"};
constexpr Column<uint8_t> day{4, "day"};
const Schema& schema();
}  // namespace expenditure_requests

namespace expenditures {
constexpr Column<int32_t> time{0, "time"};
constexpr Column<uint32_t> qid{1, "qid"};
constexpr Column<int64_t> toll{2, "toll"};
const Schema& schema();
}  // namespace expenditures

namespace travel_requests {
constexpr Column<int32_t> time{0, "time"};
constexpr Column<uint32_t> qid{1, "qid"};
constexpr Column<uint16_t> xway{2, "xway"};
constexpr Column<uint8_t> first_seg{3, "first_seg"};
constexpr Column<uint8_t> end_seg{4, "end_seg"};
constexpr Column<uint8_t> weekday{5, "weekday"};
constexpr Column<uint16_t> minute_of_day{6, "minute_of_day"};
const Schema& schema();
}  // namespace travel_requests

namespace travel_times {
constexpr Column<int32_t> time{0, "time"};
constexpr Column<uint32_t> qid{1, "qid"};
constexpr Column<int32_t> seconds{2, "seconds"};
constexpr Column<int64_t> toll{3, "toll"};
const Schema& schema();
}  // namespace travel_times

namespace toll_history {
constexpr Column<uint32_t> vid{0, "vid"};
constexpr Column<uint8_t> day{1, "day"};
constexpr Column<uint16_t> xway{2, "xway"};
constexpr Column<int64_t> toll{3, "toll"};
const Schema& schema();
}  // namespace toll_history

namespace segment_history {
constexpr Column<uint8_t> day{0, "day"};
constexpr Column<uint16_t> minute{1, "minute"};
constexpr Column<uint16_t> xway{2, "xway"};
constexpr Column<uint8_t> dir{3, "dir"};
constexpr Column<uint8_t> seg{4, "seg"};
constexpr Column<int8_t> lav{5, "lav"};
constexpr Column<uint16_t> cars{6, "cars"};
constexpr Column<int64_t> toll{7, "toll"};
const Schema& schema();
}  // namespace segment_history

}  // namespace braid::lr
