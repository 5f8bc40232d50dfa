#pragma once

#include <string>
#include <vector>

#include "proto/schema.h"

namespace braid {

// The function of a call stage: its state is tables, and its logic stored procedures, in a server of the node's own.
//
// Braid inserts a batch of rows, all of one second, into the table `input`, and calls `take_input()`, which must empty
// it. After each second Braid drains the rows of the outputs' tables, and reads `counters(name, total)`. The input's
// and outputs' tables have a column `n`, which numbers the input's rows and orders the output rows, and then their
// schema's.
struct ProcedureFunction {
  struct Output {
    std::string name;
    const Schema* schema;
    std::string table;
    bool needs_history = false;  // without a history, its downstream stages are pruned
  };

  std::string name;
  const Schema* input;  // must have a time column
  std::vector<Output> outputs;
  // Creates the tables and procedures. A statement ends with the first line that is not indented and ends in `;`.
  std::string script;
  // If the stage has a history, the node's shard of it is stored first, as this query function would store it. The
  // procedures can test the boolean @has_history.
  std::string history_function;
  std::string history_layout;
};

}  // namespace braid
