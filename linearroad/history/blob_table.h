#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "proto/sql.h"

// Both packed layouts are a table of numbered blobs.
namespace braid::lr {

constexpr const char* blob_columns = "id INT UNSIGNED NOT NULL PRIMARY KEY, packed LONGBLOB NOT NULL";

// A blob id, and the index of the request that needs the blob.
struct BlobRequest {
  uint32_t id;
  uint32_t request;
};

// Fetches the blobs with one statement, and calls `visit` once per element of `blob_requests`. A missing blob is empty.
void fetch_blobs(Sql& sql, const std::string& table, std::vector<BlobRequest> blob_requests,
                 const std::function<void(const BlobRequest&, std::string_view blob)>& visit);

}  // namespace braid::lr
