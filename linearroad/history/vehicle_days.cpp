#include "linearroad/history/vehicle_days.h"

#include <algorithm>
#include <format>

#include "linearroad/history/distinct_entries.h"
#include "linearroad/schemas/schemas.h"

namespace braid::lr {
namespace {

struct TollRows {
  explicit TollRows(const Multiarray& rows)
      : vids(rows[toll_history::vid]),
        days(rows[toll_history::day]),
        xways(rows[toll_history::xway]),
        tolls(rows[toll_history::toll]) {}

  Entry make_entry(size_t row) const {
    return {.value = static_cast<uint64_t>(tolls[row]),
            .key = uint64_t{vids[row]} << 24 | uint64_t{days[row]} << 16 | xways[row]};
  }
  std::string format_key(size_t row) const {
    return std::format("VID {}, Day {} and XWay {}", vids[row], days[row], xways[row]);
  }
  static uint32_t get_vid(const Entry& entry) { return entry.key >> 24; }
  static uint8_t get_day(const Entry& entry) { return entry.key >> 16; }
  static uint16_t get_xway(const Entry& entry) { return entry.key; }

  std::span<const uint32_t> vids;
  std::span<const uint8_t> days;
  std::span<const uint16_t> xways;
  std::span<const int64_t> tolls;
};

// Gathers a vehicle's entries, and spools a record for each residue of its expressways.
class VehiclePacker {
 public:
  explicit VehiclePacker(ShareSpool& spool) : spool_(spool) {}

  void add(const Entry& entry) {
    if (!entries_.empty() && TollRows::get_vid(entry) != TollRows::get_vid(entries_.front())) flush();
    entries_.push_back(entry);
  }

  void flush() {
    const auto residue = [&](const Entry& entry) { return spool_.get_residue(TollRows::get_xway(entry)); };
    if (!std::ranges::is_sorted(entries_, {}, residue)) std::ranges::stable_sort(entries_, {}, residue);
    for (auto first = entries_.begin(); first != entries_.end();) {
      const auto end = std::ranges::upper_bound(first, entries_.end(), residue(*first), {}, residue);
      pack({first, end});
      first = end;
    }
    entries_.clear();
  }

 private:
  void pack(std::span<const Entry> entries) {
    const uint16_t first_xway = TollRows::get_xway(std::ranges::min(entries, {}, TollRows::get_xway));
    bytes_.clear();
    pack_varint(entries.size(), bytes_);
    const auto pack_each = [&](auto value_at) {
      values_.resize(entries.size());
      for (int64_t index = 0; index < std::ssize(entries); ++index) values_[index] = value_at(index);
      pack_series(values_, bytes_);
    };
    pack_each([&](int64_t index) { return TollRows::get_day(entries[index]) - index; });
    pack_each([&](int64_t index) { return TollRows::get_xway(entries[index]) - first_xway; });
    pack_each([&](int64_t index) { return static_cast<int64_t>(entries[index].value); });
    spool_.add({.id = TollRows::get_vid(entries.front()), .xway = first_xway, .bytes = bytes_});
  }

  ShareSpool& spool_;
  std::vector<Entry> entries_;
  std::vector<int64_t> values_;
  std::string bytes_;
};

}  // namespace

VehicleDays::VehicleDays(uint32_t first_xway, Unpacker bytes)
    : first_xway_(first_xway),
      size_(bytes.read_varint()),
      days_(bytes.read_series(size_)),
      xways_(bytes.read_series(size_)),
      tolls_(bytes.read_series(size_)) {}

std::optional<int64_t> VehicleDays::find_toll(int64_t requested_day, int64_t requested_xway) const {
  const std::pair requested_key(requested_day, requested_xway);
  for (size_t low = 0, high = size_; low < high;) {
    const size_t middle = (low + high) / 2;
    const std::pair key(get_day(middle), get_xway(middle));
    if (key == requested_key) return get_toll(middle);
    if (key < requested_key) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return std::nullopt;
}

void for_each_vehicle(const HistoryShare& share, const std::function<void(const Record&)>& visit) {
  ShareSpool spool(share);
  VehiclePacker packer(spool);
  for_each_distinct_entry<TollRows>(share, spool, [&](const Entry& entry) { packer.add(entry); });
  packer.flush();
  spool.replay(spool.get_stride("VID"), visit);
}

}  // namespace braid::lr
