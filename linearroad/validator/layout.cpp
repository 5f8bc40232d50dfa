#include "linearroad/validator/layout.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_split.h>

#include <algorithm>

#include "proto/detail/format_text.h"
#include "proto/error.h"

namespace braid::lr::validator {
namespace {

constexpr ByQuery<std::array<std::string_view, ignored_slot + 1>> column_names{{
    {"Time", "VID", "Lav", "Toll", "XWay", "Dir", "", "Emit", "_"},
    {"Time", "VID", "Seg", "", "XWay", "Dir", "", "Emit", "_"},
    {"Time", "QID", "Bal", "", "", "", "ResultTime", "Emit", "_"},
    {"Time", "QID", "Bal", "", "", "", "", "Emit", "_"},
    {"Time", "QID", "Seconds", "Toll", "", "", "", "Emit", "_"},
}};

Slot find_slot(Query query, const std::string& name) {
  std::vector<std::string_view> known;
  for (uint8_t slot = 0; slot <= ignored_slot; ++slot) {
    const std::string candidate(column_names[query][slot]);
    if (candidate.empty()) continue;
    if (absl::EqualsIgnoreCase(candidate, name)) return Slot{slot};
    known.push_back(column_names[query][slot]);
  }
  throw UsageError("--columns: type {} has no column \"{}\"; it has {}", +query, name, join_text(known, ", "));
}

}  // namespace

std::string_view get_column_name(Query query, Slot slot) { return column_names[query][slot]; }

Layout::Layout(std::string_view name) {
  if (std::ranges::count(layout_names, name) == 0) {
    throw UsageError("unknown layout \"{}\"; choose one of {}", name, join_text(layout_names, ", "));
  }
  for (const char* list : {"0,VID,Time,Emit,Lav,Toll", "1,Time,Emit,VID,Seg", "2,Time,Emit,QID,ResultTime,Bal",
                           "3,Time,Emit,QID,Bal", "4,Time,Emit,QID,Seconds,Toll"}) {
    set_columns(list);
  }
  if (name == "original") return;
  set_columns(name == "walmart" ? "1,Time,Emit,XWay,Seg,Dir,VID" : "1,Time,Emit,Seg");
  set_columns("2,Time,Emit,ResultTime,QID,Bal");
}

void Layout::set_columns(std::string_view list) {
  if (list.size() < 2 || list[0] < '0' || list[0] > '4' || list[1] != ',') {
    throw UsageError(
        "--columns {}: begin with the type, as in 0,VID,Time,Emit,Lav,Toll; if the lines have no type, name the one "
        "that they are with --queries",
        list);
  }
  assign(all_queries[list[0] - '0'], list.substr(2));
}

void Layout::set_untyped_columns(Query query, std::string_view list) {
  untyped_ = query;
  assign(query, list);
}

void Layout::assign(Query query, std::string_view list) {
  columns_[query].clear();
  present_[query] = 0;
  for (std::string name : std::vector<std::string>(absl::StrSplit(std::string(list), ','))) {
    absl::StripAsciiWhitespace(&name);
    const Slot slot = find_slot(query, name);
    if (slot != ignored_slot && has_column(query, slot)) throw UsageError("--columns names {} twice", name);
    columns_[query].push_back(slot);
    present_[query] |= 1U << slot;
  }
  // The paper's alerts have no VID, so they are identified by their segment.
  const bool by_segment = query == accident_query && !has_column(query, xway_slot) && !has_column(query, dir_slot);
  for (const Slot needed :
       {time_slot, by_segment && has_column(query, first_value_slot) ? first_value_slot : id_slot}) {
    if (!has_column(query, needed))
      throw UsageError("--columns {} needs {}", describe(query), get_column_name(query, needed));
  }
}

std::string Layout::describe(Query query) const {
  std::vector<std::string> names;
  if (!untyped_) names.push_back(std::to_string(query));
  for (const Slot slot : columns_[query]) names.emplace_back(get_column_name(query, slot));
  return join_text(names, ",");
}

Slots Layout::get_slots(const Answer& answer) const {
  Slots slots{answer.time, answer.id, answer.values[0], answer.values[1], answer.xway, answer.dir};
  for (size_t slot = 0; slot < slots.size(); ++slot) slots[slot] *= has_column(answer.query, static_cast<Slot>(slot));
  return slots;
}

}  // namespace braid::lr::validator
