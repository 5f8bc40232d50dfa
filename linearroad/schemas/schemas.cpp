#include "linearroad/schemas/schemas.h"

#include <algorithm>

#include "linearroad/schemas/for_each_event.h"
#include "linearroad/schemas/generate_hooks.h"

namespace braid::lr {
namespace {

constexpr Range any_time{0, Range::of<int32_t>().max};
constexpr Range any_segment{0, segments - 1};

Field make_time_field(Column<int32_t> column) { return stored("Time", column, any_time); }
Field make_vid_field(Column<uint32_t> column) { return multiplied(stored("VID", column)); }
Field make_xway_field(Column<uint16_t> column) { return multiplied(stored("XWay", column)); }
template <class T>
Field make_qid_field(Column<T> column) {
  return multiplied(stored("QID", column, Range::of<uint32_t>()));
}

// Returns the record layout of event `type`, in which only the fields in `used` are stored.
Form make_event_form(uint8_t type, const std::vector<Field>& used) {
  Form form{stored("Type", events::type, {type, type}), make_time_field(events::time)};
  for (const char* name :
       {"VID", "Spd", "XWay", "Lane", "Dir", "Seg", "Pos", "QID", "Sinit", "Send", "DOW", "TOD", "Day"}) {
    const auto found = std::ranges::find(used, name, &Field::name);
    form.push_back(found == used.end() ? unused(name) : *found);
  }
  return form;
}

std::optional<BadRow> find_trip_without_start(const Multiarray& rows) {
  using namespace events;
  std::optional<BadRow> bad;
  for_each_event(rows, travel_request, [&](size_t row) {
    if (bad || rows[first_seg][row] == rows[end_seg][row]) return;
    if (rows[minute_of_day][row] == 0) bad = {row, "TOD is 0; it must be 1 to 1440 unless Sinit equals Send"};
    if (rows[weekday][row] == 0) bad = {row, "DOW is 0; it must be 1 to 7 unless Sinit equals Send"};
  });
  return bad;
}

}  // namespace

const Schema& events::schema() {
  static const Schema schema{
      .name = "lr.events",
      .columns = {type, time, vid, speed, xway, lane, dir, seg, pos},
      .forms = {make_event_form(position_report,
                                {make_vid_field(vid), stored("Spd", speed), make_xway_field(xway),
                                 stored("Lane", lane, {0, 4}), stored("Dir", dir, {0, 1}),
                                 raised_to_min(stored("Seg", seg, {-1, segments})), stored("Pos", pos)}),
                make_event_form(balance_request, {make_vid_field(vid), make_qid_field(qid)}),
                make_event_form(expenditure_request, {make_vid_field(vid), make_xway_field(xway), make_qid_field(qid),
                                                      stored("Day", day, {0, 70})}),
                make_event_form(travel_request,
                                {make_xway_field(xway), make_qid_field(qid), stored("Sinit", first_seg, any_segment),
                                 stored("Send", end_seg, any_segment), stored("DOW", weekday, {0, 7}),
                                 stored("TOD", minute_of_day, {0, 1440})})},
      .time_column = time.index,
      .check = find_trip_without_start,
      .generate = generate_traffic_from_arguments};
  return schema;
}

const Schema& tolls::schema() {
  static const Schema schema{.name = "lr.tolls",
                             .columns = {vid, time, lav, toll},
                             .forms = {{constant("Type", 0), make_vid_field(vid), make_time_field(time), emit("Emit"),
                                        stored("Lav", lav), stored("Toll", toll)}},
                             .time_column = time.index};
  return schema;
}

const Schema& accidents::schema() {
  static const Schema schema{.name = "lr.accidents",
                             .columns = {time, vid, seg},
                             .forms = {{constant("Type", 1), make_time_field(time), emit("Emit"), make_vid_field(vid),
                                        stored("Seg", seg, any_segment)}},
                             .time_column = time.index};
  return schema;
}

const Schema& balances::schema() {
  static const Schema schema{.name = "lr.balances",
                             .columns = {time, qid, balance},
                             .forms = {{constant("Type", 2), make_time_field(time), emit("Emit"), make_qid_field(qid),
                                        stored("ResultTime", time, any_time), stored("Bal", balance)}},
                             .time_column = time.index};
  return schema;
}

const Schema& expenditure_requests::schema() {
  static const Schema schema{.name = "lr.expenditure_requests",
                             .columns = {time, qid, vid, xway, day},
                             .forms = {{make_time_field(time), make_qid_field(qid), make_vid_field(vid),
                                        make_xway_field(xway), stored("Day", day, {0, 70})}},
                             .time_column = time.index};
  return schema;
}

const Schema& expenditures::schema() {
  static const Schema schema{
      .name = "lr.expenditures",
      .columns = {time, qid, toll},
      .forms = {{constant("Type", 3), make_time_field(time), emit("Emit"), make_qid_field(qid), stored("Bal", toll)}},
      .time_column = time.index};
  return schema;
}

const Schema& travel_requests::schema() {
  static const Schema schema{.name = "lr.travel_requests",
                             .columns = {time, qid, xway, first_seg, end_seg, weekday, minute_of_day},
                             .forms = {{make_time_field(time), make_qid_field(qid), make_xway_field(xway),
                                        stored("Sinit", first_seg, any_segment), stored("Send", end_seg, any_segment),
                                        stored("DOW", weekday, {0, 7}), stored("TOD", minute_of_day, {0, 1440})}},
                             .time_column = time.index};
  return schema;
}

const Schema& travel_times::schema() {
  static const Schema schema{.name = "lr.travel_times",
                             .columns = {time, qid, seconds, toll},
                             .forms = {{constant("Type", 4), make_time_field(time), emit("Emit"), make_qid_field(qid),
                                        stored("Seconds", seconds), stored("Toll", toll)}},
                             .time_column = time.index};
  return schema;
}

const Schema& toll_history::schema() {
  static const Schema schema{
      .name = "lr.toll_history",
      .columns = {vid, day, xway, toll},
      .forms = {{make_vid_field(vid), stored("Day", day, {0, 70}), make_xway_field(xway), stored("Toll", toll)}},
      .generate = generate_toll_history_from_arguments};
  return schema;
}

const Schema& segment_history::schema() {
  static const Schema schema{
      .name = "lr.segment_history",
      .columns = {day, minute, xway, dir, seg, lav, cars, toll},
      .forms = {{stored("Day", day, {1, 70}), stored("Min", minute, {1, 1440}), make_xway_field(xway),
                 stored("Dir", dir, {0, 1}), stored("Seg", seg, any_segment), stored("Lav", lav), stored("Cnt", cars),
                 stored("Toll", toll)}},
      .generate = generate_segment_history_from_arguments};
  return schema;
}

}  // namespace braid::lr
