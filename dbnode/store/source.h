#pragma once

#include <string>
#include <vector>

#include "dbnode/store/manifest.h"
#include "proto/row_source.h"

// Fingerprints of history sources, to detect whether a stored history is current.
namespace braid {

// Fills in `contents` and `source_stamp` from `source`. A file is read, unless one of `known` has its stamp.
void identify_source(StoredHistory& history, const Schema& schema, const std::vector<Manifest>& known);

// Throws unless the digest of `rows`, which must be exhausted, equals `history.contents`.
void verify_unchanged(const StoredHistory& history, const RowSource& rows);

}  // namespace braid
