#include "linearroad/history/blob_table.h"

#include <absl/strings/str_join.h>

#include <algorithm>
#include <format>

namespace braid::lr {

void fetch_blobs(Sql& sql, const std::string& table, std::vector<BlobRequest> blob_requests,
                 const std::function<void(const BlobRequest&, std::string_view blob)>& visit) {
  if (blob_requests.empty()) return;
  std::ranges::sort(blob_requests, {}, &BlobRequest::id);
  std::vector<uint32_t> ids;
  for (const BlobRequest& blob_request : blob_requests) {
    if (ids.empty() || ids.back() != blob_request.id) ids.push_back(blob_request.id);
  }
  auto next = blob_requests.begin();
  const auto visit_through = [&](int64_t id, std::string_view blob) {
    for (; next != blob_requests.end() && next->id <= id; ++next)
      visit(*next, next->id == id ? blob : std::string_view());
  };
  // Without the hint, the server scans a table that is small relative to the batch.
  sql.select(std::format("SELECT id, packed FROM {} FORCE INDEX (PRIMARY) WHERE id IN ({}) ORDER BY id", table,
                         absl::StrJoin(ids, ",")),
             [&](const SqlRow& row) { visit_through(row.integer(0), row.bytes(1)); });
  visit_through(INT64_MAX, {});
}

}  // namespace braid::lr
