#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "proto/multiplication.h"
#include "proto/sql.h"

// The function that a plug-in provides for a query stage: how a history is stored in MySQL, and how it is queried.
namespace braid {

// The context for loading one shard of a history, which must store, of every copy, the rows whose `shard_by` column is
// `shard` modulo `shards`.
struct HistoryShare {
  using Check = std::function<std::optional<BadRow>(const Multiarray&)>;

  Multiplication multiplication;
  uint32_t shard = 0;
  uint32_t shards = 1;
  std::filesystem::path scratch;  // an empty directory on disk, which is removed after the load

  // Passes all the rows of the history to a visitor, checked and not multiplied, in the order of the file.
  std::function<void(const std::function<void(const Multiarray&)>&)> read;
  // Rereads the history with an extra check, in order to throw with the file and line of a row that is known to be bad.
  std::function<void(const Check&)> blame;
  // Reports progress: the number of copies stored so far.
  std::function<void(uint32_t)> show_copies;
};

// The output rows for a batch of requests, in the order of the requests.
struct Answers {
  Multiarray rows;
  std::vector<uint32_t> requests;  // for each row, the index of its request
};

// One way to store a history in a table.
struct Layout {
  std::string name;
  uint32_t version = 1;  // a table that was stored with another version is never used
  std::string table;
  std::string columns;  // as in CREATE TABLE
  bool plain = false;   // has one column per history column, so a user's own table can be used

  std::function<void(const HistoryShare&, TableWriter&)> load;
  // Blocks while it looks up `requests` in `table`, whose name is already quoted. It must only read, because it may be
  // called on several threads at once, and again after a failure.
  std::function<Answers(Sql&, const std::string& table, const Multiarray& requests)> look_up;
};

// Looks up requests in a history that is stored in MySQL.
struct QueryFunction {
  std::string name;
  const Schema* input;
  const Schema* output;
  const Schema* history;
  std::string shard_by;         // the column, of the requests and of the history, that its layouts shard by
  std::vector<Layout> layouts;  // the first is the default

  // Throws UsageError if no layout is named `layout_name`.
  const Layout& layout(std::string_view layout_name) const;
};

}  // namespace braid
